"""The default network against the paper's: speed, and errors after the same training time.

    python -m benchmarks.photo_networks [--minutes 2]

Both start from nothing, on the same simulated specimens, and are tested on the same others.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measuring import timed
from workers.learning.dataset import Dataset
from workers.learning.split import Split
from workers.learning.training import train_model
from workers.texture.photo.networks.texture import TextureNetwork
from workers.texture.photo.prediction import predict_heights_mm
from workers.texture.photo.simulation.specimens import simulated_dataset
from workers.texture.photo.spec import LEARNER, TrainingSettings

LEAST_SPEED_UP = 20
WINDOW_PX = (184, 264)
TRAINING, VALIDATION, TEST = 270, 5, 25
ERRORS = ("rmse_mm", "rel", "mtd_rmse_mm")
# A network of the paper's size wants a gentler rate than the compact one.
RATES = {"compact": None, "paper": 0.001}


def seconds_per_window(network: str) -> float:
    ready = TextureNetwork(TrainingSettings(network=network)).eval()
    light = np.random.default_rng(0).standard_normal(WINDOW_PX, dtype=np.float32)
    return timed(predict_heights_mm, ready, light, runs=3)[0]


def errors_after(network: str, minutes: float, dataset: Dataset) -> dict[str, float]:
    """One long epoch, which the clock ends, so that neither spends its time on checkpoints."""
    examples = dataset.manifest.examples
    split = Split(examples[:TRAINING], examples[TRAINING:-TEST], examples[-TEST:])
    settings = {"network": network, "from_starter": False, "learning_rate": RATES[network]}
    settings |= {"minutes": minutes, "epochs": 1, "batches": 100_000}
    card, _ = train_model(LEARNER, dataset, settings, dataset.folder / network, split=split)
    figures = card.evaluation.overall
    shown = ", ".join(f"{name} {figures.get(name, np.nan):.3f}" for name in (*ERRORS, "mtd_r"))
    print(f"{network} after {card.seconds:.0f} s, simulated: {shown}", flush=True)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=2)
    minutes = parser.parse_args().minutes
    compact_s, paper_s = map(seconds_per_window, RATES)
    print(
        f"The frame's window: compact {compact_s:.3f} s, paper {paper_s:.2f} s, "
        f"{paper_s / compact_s:.0f} times as fast (at least {LEAST_SPEED_UP})",
        flush=True,
    )
    with TemporaryDirectory() as name:
        dataset = simulated_dataset(Path(name), range(TRAINING + VALIDATION + TEST))
        compact, paper = (errors_after(network, minutes, dataset) for network in RATES)
    is_as_accurate = all(compact[name] <= paper.get(name, np.inf) for name in ERRORS)
    sys.exit(0 if is_as_accurate and paper_s / compact_s >= LEAST_SPEED_UP else 1)


if __name__ == "__main__":
    main()
