"""Rebuilds the starter model from simulated specimens.

python -m workers.texture.photo.starter WORK_FOLDER

The folder keeps the specimens and the checkpoint, so the same command resumes.
"""

import sys
from pathlib import Path

from workers.learning.card import Epoch
from workers.learning.dataset import MANIFEST_NAME, Dataset
from workers.learning.split import Split
from workers.learning.training import train_model
from workers.texture.photo.simulation.specimens import simulated_dataset
from workers.texture.photo.spec import LEARNER

# Samples and tests use small seeds, so the starter has seen none of their specimens.
SEEDS = range(1_000_000, 1_005_000)
HELD_OUT = 200
SETTINGS = {"from_starter": False, "epochs": 16, "batches": 1000, "batch_size": 16, "minutes": 17}


def rebuild(work_folder: Path) -> bytes:
    folder = work_folder / "data"
    is_made = (folder / MANIFEST_NAME).exists()
    dataset = Dataset.open(folder) if is_made else simulated_dataset(folder, SEEDS)
    examples = dataset.manifest.examples
    split = Split(examples[2 * HELD_OUT :], examples[HELD_OUT : 2 * HELD_OUT], examples[:HELD_OUT])
    return train_model(LEARNER, dataset, SETTINGS, work_folder, on_epoch=_show, split=split)[1]


def _show(curve: list[Epoch]) -> None:
    print(curve[-1], flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    Path(LEARNER.starter or "").write_bytes(rebuild(Path(sys.argv[1])))
