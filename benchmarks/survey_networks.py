"""The paper's 12-way comparison on its 54 scenarios, simulated, as one training run.

python -m benchmarks.survey_networks
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from workers.layers.networks.spec import LEARNER
from workers.layers.simulation.dataset import paper_runs, write_dataset
from workers.learning.training import train_model

MOST_MINUTES = 10


def main() -> None:
    with TemporaryDirectory() as name:
        dataset = write_dataset(Path(name), "The paper's scenarios", paper_runs())
        started = perf_counter()
        card, _ = train_model(LEARNER, dataset, {"compare": True}, Path(name) / "work")
        minutes = (perf_counter() - started) / 60
    [table] = card.tables
    for row in (table.columns, *table.rows):
        print("|", " | ".join(row), "|")
    print(f"{table.note}\nRuns: {card.data.groups}. Simulated. {minutes:.1f} minutes in all.")
    sys.exit(0 if minutes < MOST_MINUTES else "The target was missed.")


if __name__ == "__main__":
    main()
