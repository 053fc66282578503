"""Fitting the threshold segmenter's cut-offs to labelled pixels."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from workers.coating.film import BARE, INSUFFICIENT, THIN
from workers.coating.learning.lessons import Lesson
from workers.coating.surface.design import Cutoffs
from workers.coating.surface.thresholds import shares_of

# Cut-offs are tried at these shares of bare stone's light, 3 % apart.
CANDIDATES = np.geomspace(0.002, 2, 235)
# By measure (weakest channel, red), class from 0, and candidate at or above the pixel.
Counts = NDArray[np.int64]


def count_shares(lessons: Iterable[Lesson]) -> Counts:
    counts = np.zeros((2, 5, len(CANDIDATES) + 1), np.int64)
    for lesson in lessons:
        labels = lesson.labels_for("compact")
        for measure, shares in zip(counts, shares_of(lesson.view), strict=True):
            np.add.at(
                measure, (labels[labels > 0], np.searchsorted(CANDIDATES, shares[labels > 0])), 1
            )
    return counts


def best_cutoffs(counts: Counts) -> Cutoffs:
    """A cut-off with no labels on one side keeps its default."""
    weakest, red = counts
    sides = {
        "bare": (weakest[BARE], weakest[INSUFFICIENT:].sum(axis=0)),
        "insufficient": (red[INSUFFICIENT], red[THIN:].sum(axis=0)),
        "thin": (red[THIN], red[THIN + 1]),
    }
    return Cutoffs(**{name: _cut(*pair) for name, pair in sides.items() if all(map(np.any, pair))})


def _cut(paler: Counts, darker: Counts) -> float:
    """The middle one of those that misplace the fewest pixels."""
    wrong = (np.cumsum(paler) - np.cumsum(darker))[:-1]
    return float(np.median(CANDIDATES[wrong == wrong.min()]))
