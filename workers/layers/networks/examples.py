"""Labelled logs, from a data set's examples."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import FiniteFloat, TypeAdapter, ValidationError

from workers.contract import InputFile, parse_settings
from workers.layers.logs.reading import read_log
from workers.layers.logs.settings import LogSettings
from workers.layers.motion import DOWN, UP, Motion
from workers.layers.steps.step import Direction
from workers.learning.dataset import Dataset, Example, Manifest
from workers.refusals import CannotAnalyse, CannotRead

LOG_SUFFIXES = (".csv", ".tsv", ".txt", ".log", ".zip", ".xlsx")
SPANS = TypeAdapter(list[tuple[FiniteFloat, FiniteFloat, Direction]])
SETTINGS = TypeAdapter(dict[str, Any])


def read_folder(folder: Path) -> Dataset:
    """Each log in it is one run, and has a label column."""
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in LOG_SUFFIXES and path.is_file() and not path.name.startswith(".")
    )
    if not paths:
        raise CannotRead(
            "bad_dataset",
            f"{folder.name} holds no robot logs and no manifest.json. Give a folder of logs with a "
            "label column, or a data set exported from Models.",
        )
    examples = [example_of(folder, path) for path in paths]
    return Dataset(folder, Manifest(method="survey", name=folder.name, examples=examples))


def example_of(folder: Path, path: Path) -> Example:
    name = path.relative_to(folder).as_posix()
    source = InputFile.at(path).sha256()
    return Example(name=name, group=name, files={"log": name}, sources=[source])


def read_example(dataset: Dataset, example: Example) -> Motion:
    given = _fact(example, "settings", SETTINGS) or {}
    known = {name: value for name, value in given.items() if name in LogSettings.model_fields}
    files = [dataset.file(example, role) for role in example.files]
    motion = read_log(files, parse_settings(LogSettings, known, "A robot's log")).motion
    if (spans := _fact(example, "spans", SPANS)) is not None:
        return replace(motion, labels=_labels(motion, spans))
    if motion.labels is None:
        raise CannotAnalyse(
            "no_labels",
            f"{example.name} has no labels. Mark its steps on the plot, or add a label column that "
            "reads up, down and not changed.",
        )
    return motion


def _fact(example: Example, name: str, form: TypeAdapter[Any]) -> Any:
    try:
        return form.validate_json(str(example.facts[name])) if name in example.facts else None
    except ValidationError as error:
        raise CannotRead(
            "bad_dataset",
            f"The {name} of {example.name} cannot be read. Export the data set again.",
        ) from error


def _labels(motion: Motion, spans: list[tuple[float, float, Direction]]) -> np.ndarray:
    labels, time_s = np.zeros(len(motion), np.int8), motion.time_s
    for *ends_s, direction in spans:
        start, stop = np.searchsorted(time_s, sorted(ends_s))
        labels[start : stop + 1] = UP if direction == "up" else DOWN
    return labels
