"""A consensus that outliers cannot move: Algorithm A (ISO 13528, C.3)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

MAD_FACTOR = 1.483
IQR_FACTOR = 0.7413
CLIP_FACTOR = 1.5
CLIPPED_SD_FACTOR = 1.134
UNCERTAINTY_FACTOR = 1.25
MOST_ITERATIONS = 1000
SETTLED_SHARE = 1e-12


@dataclass(frozen=True)
class Consensus:
    count: int
    mean: float
    sd: float
    # Says how `sd` was found, where ties left the standard's own start at zero.
    fallback: str = ""

    @property
    def uncertainty(self) -> float:
        return UNCERTAINTY_FACTOR * self.sd / math.sqrt(self.count)


def scaled_mad(values: Sequence[float]) -> float:
    return MAD_FACTOR * float(np.median(np.abs(np.subtract(values, np.median(values)))))


def normalised_iqr(values: Sequence[float]) -> float:
    low, high = np.quantile(values, [0.25, 0.75])
    return IQR_FACTOR * float(high - low)


def algorithm_a(values: Sequence[float], step: float | None = None) -> Consensus:
    """`step` is what results are read to. It matters only where most of them tie."""
    median, start = float(np.median(values)), scaled_mad(values)
    if math.isclose(min(values), max(values), rel_tol=SETTLED_SHARE):
        return Consensus(len(values), median, 0.0, "All results are equal, so they have no spread.")
    if start > SETTLED_SHARE * abs(median):
        return Consensus(len(values), *_iterated(values, median, start))
    step = step or reading_step(values)
    # A result one step from the rest then scores 2: reading it off cannot be a fault.
    mean, sd = _iterated(values, median, float(np.std(values, ddof=1)), least_sd=step / 2)
    fallback = (
        "Over half of the results tie, so Algorithm A starts from their standard deviation, and "
        f"its spread is held to at least half of the reading step of {step:g}."
    )
    return Consensus(len(values), mean, sd, fallback)


def _iterated(
    values: Sequence[float], mean: float, sd: float, least_sd: float = 0
) -> tuple[float, float]:
    for _ in range(MOST_ITERATIONS):
        clipped = np.clip(values, mean - CLIP_FACTOR * sd, mean + CLIP_FACTOR * sd)
        before, mean = (mean, sd), float(clipped.mean())
        sd = CLIPPED_SD_FACTOR * float(clipped.std(ddof=1))
        if sd < least_sd:
            return float(np.median(values)), least_sd
        if math.dist(before, (mean, sd)) <= SETTLED_SHARE * sd:
            break
    return mean, sd


def reading_step(values: Sequence[float]) -> float:
    """The coarsest of 1, 5, 10 and so on that fits them all, up to a quarter of their size."""
    largest = (abs(float(np.median(values))) or max(map(abs, values))) / 4
    top = math.floor(math.log10(largest))
    steps = [digit * 10.0**power for power in range(top, top - 6, -1) for digit in (5, 1)]
    return next((step for step in steps if step <= largest and _fits(values, step)), steps[-1])


def _fits(values: Sequence[float], step: float) -> bool:
    multiples = np.divide(values, step)
    return bool(np.allclose(multiples, multiples.round(), rtol=0, atol=1e-6))
