"""Makes the starter model, from simulation alone, in a few minutes on two cores.

python -m workers.layers.networks.starter
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from workers.layers.networks.spec import LEARNER
from workers.layers.simulation.dataset import Named, paper_runs, write_dataset
from workers.layers.simulation.run import simulate
from workers.layers.simulation.scenarios import random_legs, random_road, random_robot
from workers.learning.training import train_model

LANES, STEPS_IN_A_LANE = 400, 5
SPEEDS_M_S = 0.35, 1.5
# Apart from the seeds of the tests and the benchmarks.
FIRST_SEED = 700_000
SETTINGS = {"network": "cnn_lstm", "epochs": 45, "patience": 45}


def lanes() -> Iterator[Named]:
    for seed in range(FIRST_SEED, FIRST_SEED + LANES):
        rng = np.random.default_rng(seed)
        robot = replace(
            random_robot(rng), rate_hz=50, tof_ahead_m=None, vibration=rng.uniform(0.2, 1.3)
        )
        road, speed_m_s = random_road(rng, robot, STEPS_IN_A_LANE), rng.uniform(*SPEEDS_M_S)
        run = simulate(road, robot, legs=random_legs(rng, road, speed_m_s), surge=0.05, seed=seed)
        yield Named(f"lane {seed}", {"kind": "lane with humps and grades"}, run)


def main() -> None:
    with TemporaryDirectory() as folder:
        runs = (run for source in (paper_runs(FIRST_SEED), lanes()) for run in source)
        dataset = write_dataset(Path(folder), "Simulated robot runs", runs)
        card, packed = train_model(LEARNER, dataset, SETTINGS, Path(folder) / "work")
    Path(LEARNER.starter or "").write_bytes(packed)
    print(f"Simulated: {card.evaluation.overall}")


if __name__ == "__main__":
    main()
