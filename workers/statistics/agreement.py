"""How well estimates agree with reference values, and a correction judged on unseen groups."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workers.refusals import CannotAnalyse

Floats = NDArray[np.float64]

# Bland and Altman's limits hold 95 % of normally distributed differences.
LIMITS_SD = 1.96
FEWEST_GROUPS = 4


@dataclass(frozen=True)
class Agreement:
    """Differences are estimate minus reference. None is what so few pairs cannot give."""

    n: int
    bias: float
    rmse: float
    r: float | None
    limits: tuple[float, float] | None


@dataclass(frozen=True)
class Calibration:
    """reference = intercept + slope·estimate. Each group weighs the same, whatever its size."""

    groups: int
    intercept: float
    slope: float
    # These three are of each group as predicted from the others alone.
    left_out_bias: float
    left_out_rmse: float
    guessing_rmse: float


def agreement(estimates: ArrayLike, references: ArrayLike) -> Agreement:
    x, y = np.asarray(estimates, float), np.asarray(references, float)
    differences = x - y
    bias = float(differences.mean())
    reach = LIMITS_SD * float(differences.std(ddof=1)) if len(x) > 2 else None
    has_r = len(x) > 2 and np.ptp(x) > 0 and np.ptp(y) > 0
    return Agreement(
        n=len(x),
        bias=bias,
        rmse=float(np.sqrt(np.mean(differences**2))),
        r=float(np.corrcoef(x, y)[0, 1]) if has_r else None,
        limits=None if reach is None else (bias - reach, bias + reach),
    )


def calibrate(
    estimates: ArrayLike, references: ArrayLike, groups: Sequence[Hashable]
) -> Calibration:
    x, y = np.asarray(estimates, float), np.asarray(references, float)
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
    _refuse_too_few(len(numbers))
    group = np.array([numbers[each] for each in groups])
    weights, centre = 1 / np.bincount(group)[group], x.mean()
    x = x - centre
    sums = np.array([np.bincount(group, weights * it) for it in (x**0, x, y, x * x, x * y)])
    total = sums.sum(axis=1, keepdims=True)
    others = total - sums
    (intercepts, slopes), (intercept, slope) = _lines(others), _lines(total)
    errors = intercepts[group] + slopes[group] * x - y
    guesses = (others[2] / others[0])[group]
    return Calibration(
        groups=len(numbers),
        intercept=float(intercept[0] - slope[0] * centre),
        slope=float(slope[0]),
        left_out_bias=float(np.average(errors, weights=weights)),
        left_out_rmse=float(np.sqrt(np.average(errors**2, weights=weights))),
        guessing_rmse=float(np.sqrt(np.average((guesses - y) ** 2, weights=weights))),
    )


def _lines(sums: Floats) -> tuple[Floats, Floats]:
    """The least-squares line of each column of weighted sums."""
    x, y, xx, xy = sums[1:] / sums[0]
    if (xx - x * x).min() < 1e-12:
        raise CannotAnalyse(
            "no_spread",
            "The photos read the same at nearly every test point, so no correction can be "
            "fitted. Add points on finer and coarser surfaces.",
        )
    slopes = (xy - x * y) / (xx - x * x)
    return y - slopes * x, slopes


def _refuse_too_few(count: int) -> None:
    if count < FEWEST_GROUPS:
        raise CannotAnalyse(
            "too_few_points",
            f"A correction needs at least {FEWEST_GROUPS} test points, and there are {count}.",
        )
