"""Simulated runs as a data set, in the form that the training app exports."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from workers.layers.networks.examples import example_of
from workers.layers.networks.spec import example_facts
from workers.layers.simulation.logger import csv_text
from workers.layers.simulation.run import Run
from workers.layers.simulation.scenarios import PAPER_SCENARIOS
from workers.learning.dataset import Dataset, Manifest

CREDIT = "The vibration's spectrum was measured on BorealTC (LaRocque and others, CC0)."


class Named(NamedTuple):
    name: str
    tags: dict[str, str]
    run: Run


def paper_runs(first_seed: int = 0) -> Iterator[Named]:
    for seed, scenario in enumerate(PAPER_SCENARIOS, first_seed):
        tags = {"trial": scenario.trial, "slope": scenario.slope}
        yield Named(scenario.name, tags, scenario.run(seed))


def write_dataset(folder: Path, name: str, runs: Iterable[Named]) -> Dataset:
    folder.mkdir(parents=True, exist_ok=True)
    facts, examples = example_facts({"pitch_axis": "y", "mounted_backwards": False}), []
    for number, each in enumerate(runs, 1):
        path = folder / f"run-{number:03}.csv"
        path.write_text(csv_text(each.run, labels=True), "utf-8")
        known = {"name": each.name, "tags": each.tags, "facts": facts}
        examples.append(example_of(folder, path).model_copy(update=known))
    manifest = Manifest(
        method="survey", name=name, simulated=True, credit=CREDIT, examples=examples
    )
    dataset = Dataset(folder, manifest)
    dataset.save_manifest()
    return dataset
