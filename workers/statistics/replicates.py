"""The mean of a few replicates, and the difference between two means, with 95 % intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import fmean, variance

from scipy import special

from workers.statistics.welch import welch_error

UPPER_TAIL = 0.975


@dataclass(frozen=True)
class Interval:
    """It has no ends where the replicates show no scatter: too few, or all read to one step."""

    value: float
    low: float | None = None
    high: float | None = None

    def within(self, least: float, most: float) -> "Interval":
        if self.low is None or self.high is None:
            return self
        return Interval(self.value, max(least, self.low), min(most, self.high))


def mean_of(values: Sequence[float]) -> Interval:
    """Student's."""
    if len(set(values)) < 2:
        return Interval(fmean(values))
    return _around(fmean(values), sqrt(variance(values) / len(values)), len(values) - 1)


def difference_of(values: Sequence[float], others: Sequence[float]) -> Interval:
    """Welch's, which does not take the two to scatter alike."""
    both, difference = (values, others), fmean(values) - fmean(others)
    if min(map(len, both)) < 2 or not any(map(variance, both)):
        return Interval(difference)
    return _around(difference, *welch_error([(variance(each), len(each)) for each in both]))


def _around(value: float, standard_error: float, freedom: float) -> Interval:
    reach = float(special.stdtrit(freedom, UPPER_TAIL)) * standard_error
    return Interval(value, value - reach, value + reach)
