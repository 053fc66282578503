"""Fine-tuning the starter on 50 specimens with default settings: time, and errors before and after.

    python -m benchmarks.photo_fine_tuning

The specimens are simulated pairs as large as a photoset's. They are one mix, made deeper than the
starter expects, as an organisation's own might be.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from workers.learning.dataset import Dataset, Example, Manifest
from workers.learning.split import split_examples
from workers.learning.training import evaluate, load_model, train_model
from workers.texture.photo.simulation.specimens import simulated_specimen
from workers.texture.photo.spec import LEARNER

SPECIMENS, MOST_SECONDS = 50, 300
DEEPER = 1.4


def written(folder: Path, seed: int) -> Example:
    photo, heights_mm, mm_per_px, tags = simulated_specimen(seed, mix="sma")
    name = f"{seed}.npz"
    np.savez_compressed(
        folder / name, photo=photo, heights_mm=DEEPER * heights_mm, spacing_mm=mm_per_px
    )
    return Example(name=name, group=name, files={"pair": name}, tags=tags)


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        examples = [written(folder, seed) for seed in range(SPECIMENS)]
        dataset = Dataset(folder, Manifest(method="photo", name="Deep SMA", examples=examples))
        started = perf_counter()
        card, _ = train_model(LEARNER, dataset, {}, folder / "work")
        seconds = perf_counter() - started
        before = evaluate(LEARNER, load_model(LEARNER), dataset, split_examples(examples).test)
    print(f"{SPECIMENS} specimens on {card.device}: {seconds:.0f} s (limit {MOST_SECONDS})")
    for key in ("mtd_rmse_mm", "rmse_mm"):
        print(f"Simulated {key}: {before.overall[key]:.3f} to {card.evaluation.overall[key]:.3f}")
    sys.exit(0 if seconds < MOST_SECONDS else 1)


if __name__ == "__main__":
    main()
