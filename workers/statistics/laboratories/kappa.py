"""How well two graders agree on an ordered scale, beyond chance: Cohen's weighted kappa."""

from collections.abc import Sequence

import numpy as np


def weighted_kappa(first: Sequence[float], second: Sequence[float]) -> float | None:
    """Grades of the same items, in the same order. None where chance alone would agree fully.

    A disagreement weighs by the grades' distance squared, so one that nobody gave still counts.
    """
    if len(first) < 2:
        return None
    observed = np.mean(np.subtract(first, second) ** 2)
    (grades, counts), (others, other_counts) = (
        np.unique(each, return_counts=True) for each in (first, second)
    )
    distances = np.subtract.outer(grades, others) ** 2
    by_chance = counts @ distances @ other_counts / len(first) ** 2
    return float(1 - observed / by_chance) if by_chance else None
