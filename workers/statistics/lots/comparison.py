"""Whether two parties' results could come from one population: the F and t tests of AASHTO R 9."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, stdtr

from workers.statistics.lots.pwl import spread
from workers.statistics.lots.rounding import margin
from workers.statistics.welch import welch_error

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Sample:
    n: int
    mean: float | None
    sd: float | None

    @classmethod
    def of(cls, values: np.ndarray) -> "Sample":
        return cls(len(values), float(values.mean()) if len(values) else None, spread(values))


@dataclass(frozen=True)
class Comparison:
    """Both tests are two-sided. A statistic is None where a spread of 0 leaves it undefined."""

    f: float | None
    f_p: float
    t: float | None
    t_p: float
    degrees_of_freedom: float
    variances_differ: bool
    means_differ: bool


def compare(one: Sample, other: Sample, significance: float = SIGNIFICANCE) -> Comparison | None:
    """Variances are pooled unless the F test tells them apart. Each side needs two values."""
    if one.sd is None or other.sd is None or one.mean is None or other.mean is None:
        return None
    sides = [(one.sd**2, one.n), (other.sd**2, other.n)]
    f, f_p = _f_test(*sorted(sides))
    error, freedom = welch_error(sides) if f_p < significance else _pooled(sides)
    t = (one.mean - other.mean) / error if error else None
    t_p = float(not margin(one.mean, other.mean) if t is None else 2 * stdtr(freedom, -abs(t)))
    return Comparison(f, f_p, t, t_p, freedom, f_p < significance, t_p < significance)


def _f_test(smaller: tuple[float, int], larger: tuple[float, int]) -> tuple[float | None, float]:
    if not smaller[0]:
        return None, float(not larger[0])
    f = larger[0] / smaller[0]
    above = float(fdtrc(larger[1] - 1, smaller[1] - 1, f))
    return f, 2 * min(above, 1 - above)


def _pooled(sides: list[tuple[float, int]]) -> tuple[float, float]:
    freedom = sum(n - 1 for _, n in sides)
    pooled = sum(variance * (n - 1) for variance, n in sides) / freedom
    return math.sqrt(pooled * sum(1 / n for _, n in sides)), freedom
