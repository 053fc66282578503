"""The difference of two means whose samples need not scatter alike."""

import math
from collections.abc import Sequence


def welch_error(samples: Sequence[tuple[float, int]]) -> tuple[float, float]:
    """From each sample's variance and size: the standard error and its degrees of freedom."""
    total = sum(variance / n for variance, n in samples)
    freedom = total**2 / sum((variance / n) ** 2 / (n - 1) for variance, n in samples)
    return math.sqrt(total), freedom
