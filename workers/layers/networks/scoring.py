"""Scores by window, as in the paper, and by event, which is what a survey needs."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workers.layers.motion import UP, Motion
from workers.layers.networks.windows import CLASSES
from workers.layers.steps.matching import match
from workers.layers.steps.step import Step
from workers.learning.card import Figures, Score, Table
from workers.learning.dataset import Example

CELLS = [f"{true} as {given}" for true in CLASSES for given in CLASSES]


class Labelled(NamedTuple):
    start_s: float
    end_s: float
    direction: str


def labelled_steps(motion: Motion) -> list[Labelled]:
    labels = np.empty(0) if motion.labels is None else motion.labels
    borders = np.flatnonzero(np.diff(labels, prepend=0, append=0)).tolist()
    return [
        Labelled(
            motion.start_s + start / motion.rate_hz,
            motion.start_s + stop / motion.rate_hz,
            "up" if labels[start] == UP else "down",
        )
        for start, stop in pairwise(borders)
        if labels[start]
    ]


def score_of(
    example: Example,
    true: list[Labelled],
    found: list[Step],
    classes: np.ndarray,
    given: np.ndarray,
) -> Score:
    """An event with the wrong direction is both a miss and a false alarm."""
    pairs = match(found, true)
    right = sum(found[place].direction == true[other].direction for place, other in pairs.items())
    cells = np.bincount(classes * len(CLASSES) + given, minlength=len(CELLS))
    figures = {"labelled": len(true), "found": right, "false": len(found) - right}
    return Score(
        name=example.name,
        tags=example.tags,
        figures=figures | {"window_accuracy_pct": 100 * float(np.mean(classes == given))},
        tallies={"wrong": len(pairs) - right, **dict(zip(CELLS, cells.tolist(), strict=True))},
    )


def summarise(scores: Sequence[Score]) -> Figures:
    """A ratio with nothing under it is left out."""
    totals, confusion = _totals(scores), _confusion(scores)
    found, false, labelled = totals["found"], totals["false"], totals["labelled"]
    ratios = {
        "event_f1": (2 * found, found + false + labelled),
        "event_precision": (found, found + false),
        "event_recall": (found, labelled),
        "window_accuracy_pct": (100 * confusion.trace(), confusion.sum()),
    }
    by_class = _by_class(confusion)[confusion.sum(axis=1) > 0].mean(axis=0).tolist()
    return {
        **{name: float(over / under) for name, (over, under) in ratios.items() if under},
        "wrong_directions": totals["wrong"],
        **dict(zip(("window_precision", "window_recall", "window_f1"), by_class, strict=True)),
    }


def tabulate(scores: Sequence[Score]) -> list[Table]:
    confusion = _confusion(scores)
    rows = [
        [name.capitalize(), *(f"{count:,.0f}" for count in counts), *(f"{x:.3f}" for x in ratios)]
        for name, counts, ratios in zip(CLASSES, confusion, _by_class(confusion), strict=True)
    ]
    columns = ["Labelled", *(f"Called {name}" for name in CLASSES), "Precision", "Recall", "F1"]
    note = "Windows of the test runs, which are not balanced."
    return [Table(title="Confusion matrix", columns=columns, rows=rows, note=note)]


def _totals(scores: Sequence[Score]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for score in scores:
        totals.update(score.figures | score.tallies)
    return totals


def _confusion(scores: Sequence[Score]) -> np.ndarray:
    totals = _totals(scores)
    return np.reshape([totals[cell] for cell in CELLS], (len(CLASSES), -1))


def _by_class(confusion: np.ndarray) -> np.ndarray:
    """Precision, recall and F1."""
    called, labelled = confusion.sum(axis=0), confusion.sum(axis=1)
    unders = np.transpose([called, labelled, (called + labelled) / 2])
    return confusion.diagonal()[:, None] / np.maximum(unders, 0.5)
