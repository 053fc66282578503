"""Paired samples, which part a laboratory's bias from its scatter (ASTM E2489, method B)."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

# The interquartile range of a normal distribution, as E2489 rounds it.
IQR_IN_SDS = 1.35
FEWEST_PAIRS = 3
# The radius, in standard deviations, that holds 95 % of two normal errors.
CIRCLE_FACTOR = math.sqrt(-2 * math.log(0.05))


@dataclass(frozen=True)
class Youden:
    medians: tuple[float, float]
    s_r: float
    s_R: float
    # Each laboratory's distance along the diagonal and across it.
    bias: dict[str, float]
    scatter: dict[str, float]

    @property
    def radius(self) -> float:
        """A laboratory outside this circle has more than random error."""
        return CIRCLE_FACTOR * self.s_r


def youden_of(pairs: Mapping[str, tuple[float, float]]) -> Youden | None:
    """None with too few laboratories."""
    if len(pairs) < FEWEST_PAIRS:
        return None
    values = np.array(list(pairs.values()))
    medians = np.median(values, axis=0)
    first, second = (values - medians).T
    s_R = math.sqrt((hinge_sd(first.tolist()) ** 2 + hinge_sd(second.tolist()) ** 2) / 2)
    bias, scatter = ((first + sign * second) / math.sqrt(2) for sign in (1, -1))
    return Youden(
        medians=(float(medians[0]), float(medians[1])),
        s_r=hinge_sd(scatter.tolist()),
        s_R=s_R,
        bias=dict(zip(pairs, bias.tolist(), strict=True)),
        scatter=dict(zip(pairs, scatter.tolist(), strict=True)),
    )


def hinge_sd(values: Sequence[float]) -> float:
    """From Tukey's hinges: the medians of the two halves, which share an odd middle value."""
    ordered, half = sorted(values), (len(values) + 1) // 2
    return float(np.median(ordered[-half:]) - np.median(ordered[:half])) / IQR_IN_SDS
