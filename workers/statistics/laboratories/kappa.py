"""How well two graders agree on an ordered scale, beyond chance: Cohen's weighted kappa."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

Weights = Literal["linear", "quadratic"]


def weighted_kappa(
    first: Sequence[float], second: Sequence[float], weights: Weights = "quadratic"
) -> float | None:
    """Grades of the same items, in the same order. None where chance alone would agree fully.

    A disagreement weighs by the grades' own distance, so one that nobody gave still counts.
    """
    if len(first) < 2:
        return None
    power = 1 if weights == "linear" else 2
    observed = np.mean(np.abs(np.subtract(first, second)) ** power)
    (grades, counts), (others, other_counts) = (
        np.unique(each, return_counts=True) for each in (first, second)
    )
    distances = np.abs(np.subtract.outer(grades, others)) ** power
    by_chance = counts @ distances @ other_counts / len(first) ** 2
    return float(1 - observed / by_chance) if by_chance else None
