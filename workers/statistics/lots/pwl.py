"""Percent within limits, by the beta-distribution formula of AASHTO R 9."""

import math

import numpy as np
from scipy.special import betainc

from workers.statistics.lots.rounding import margin

# With fewer, the beta distribution's shape n/2 - 1 is not positive.
FEWEST_VALUES = 3


def spread(values: np.ndarray) -> float | None:
    """The sample standard deviation. Equal values give exactly 0."""
    if len(values) < 2:
        return None
    return float(np.std(values - values[0], ddof=1))


def percent_beyond(quality_index: float, count: int) -> float:
    x = 0.5 - quality_index * math.sqrt(count) / (2 * (count - 1))
    return 100 * float(betainc(count / 2 - 1, count / 2 - 1, min(max(x, 0.0), 1.0)))


def percent_within(values: np.ndarray, lower: float | None, upper: float | None) -> float | None:
    if len(values) < FEWEST_VALUES:
        return None
    mean, sd = float(values.mean()), spread(values)
    sides = [(bound, sign) for bound, sign in ((lower, 1), (upper, -1)) if bound is not None]
    if not sd or not margin(values.max(), values.min()):
        # With no spread the whole lot is at its mean, and a value at a limit is within it.
        return 100.0 * all(sign * margin(mean, bound) >= 0 for bound, sign in sides)
    beyond = sum(percent_beyond(sign * (mean - bound) / sd, len(values)) for bound, sign in sides)
    return max(100 - beyond, 0.0)
