"""How long a pulse really is, where the speed is not known.

A pulse is the ramp smeared by the wheelbase: the longer of the two sets its width, and the shorter
its edges. Pitch cannot tell which is which. That is too rough for a height, but enough to tell a
hump of 2 m from a layer that holds.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from math import isclose
from statistics import median

import numpy as np

from workers.layers.motion import RigGeometry, Signal
from workers.layers.steps.pulses import STEEP_RAD, Pulse
from workers.layers.steps.step import HIGHEST_MM, LOWEST_MM, STEEPEST_GRADE
from workers.layers.steps.trace import CELL_M

NEIGHBOURHOOD_CELLS = 4000
# Those tried where it is not known, closer together where robots are commoner.
WHEELBASES_M = (0.18, 0.24, 0.29, 0.33, 0.37, 0.41, 0.45, 0.49, 0.53, 0.58, 0.63, 0.7, 0.78)
# Spreads of logarithms: of robots' speeds, and of a scale read from a pulse's width or its edges.
SPEED_SPREAD, WIDTH_SPREAD, EDGE_SPREAD = 0.8, 0.15, 0.25
BURST = 2.2
LOG_SCALES = np.linspace(-2.5, 2.5, 101)
# A stone, a rounded hump or a change of speed fits neither reading.
STRAY_LIKELIHOOD = 0.3
# Areas this alike may be the two sides of one hump, which say the same thing twice.
TWIN_SHARE = 0.2
WIDEST_SPREAD = 0.14


@dataclass(frozen=True)
class Sized:
    pulse: Pulse
    # True lengths over the trace's.
    scale: float
    height_m: float | None = None
    # The standard error of the height's logarithm.
    spread: float = 0.0
    # Good enough to judge the pulse by, but not to be given as its height.
    is_rough: bool = False

    @property
    def is_measured(self) -> bool:
        return self.height_m is not None


def size_pulses(
    pulses: list[Pulse], fitted: dict[Pulse, Sized], geometry: RigGeometry
) -> list[Sized]:
    """`fitted` holds the pulses that the distance sensor could measure."""
    fitted = {pulse: fit for pulse, fit in fitted.items() if not _is_stray(fit, fitted)}
    sized = {pulse: _by_speed(pulse) for pulse in pulses if pulse.has_speed}
    sized |= {pulse: fit for pulse, fit in fitted.items() if not (fit.is_rough and pulse in sized)}
    for pulse in set(pulses).difference(sized):
        if scales := [fitted[other].scale for other in _near(pulse, fitted)]:
            sized[pulse] = Sized(pulse, median(scales))
    if left := set(pulses).difference(sized):
        twins = {pulse for pair in pairwise(pulses) if _are_twins(*pair) for pulse in pair}
        evidence = {pulse: _evidence(pulse, geometry) / (1 + (pulse in twins)) for pulse in pulses}
        for pulse in left:
            sized[pulse] = Sized(
                pulse, _scale(np.sum([evidence[other] for other in _near(pulse, pulses)], axis=0))
            )
    return [sized[pulse] for pulse in pulses]


def _near(pulse: Pulse, others: Iterable[Pulse]) -> list[Pulse]:
    """A robot keeps to much the same speed, so neighbours share their evidence."""
    return [other for other in others if abs(other.centre - pulse.centre) < NEIGHBOURHOOD_CELLS]


def _are_twins(one: Pulse, other: Pulse) -> bool:
    return one.sign != other.sign and isclose(one.area_m, other.area_m, rel_tol=TWIN_SHARE)


def _is_stray(fit: Sized, fitted: dict[Pulse, Sized]) -> bool:
    """A stone's brief knock, fitted as a step, needs a burst of speed."""
    scales = [fitted[other].scale for other in _near(fit.pulse, fitted)]
    return fit.scale > BURST * median(scales)


def _by_speed(pulse: Pulse) -> Sized:
    """The base under a pulse is about as unsure as the ground beside it is rough."""
    doubt_m = 0.7 * pulse.roughness_rad * (pulse.outline.stop - pulse.outline.start) * CELL_M
    spread = min(doubt_m / pulse.area_m, WIDEST_SPREAD) if pulse.has_fine_speed else WIDEST_SPREAD
    return Sized(pulse, 1.0, pulse.area_m, spread)


def _scale(evidence: Signal) -> float:
    """The median over all wheelbases and scales, each by its chance."""
    belief = evidence - (LOG_SCALES / SPEED_SPREAD) ** 2 / 2
    totals = np.exp(belief - belief.max()).sum(axis=0).cumsum()
    return float(np.exp(LOG_SCALES[np.searchsorted(totals, totals[-1] / 2)]))


def _evidence(pulse: Pulse, geometry: RigGeometry) -> Signal:
    """A log-likelihood, with a row for each wheelbase and a column for each scale."""
    wheelbases_m = np.array([geometry.wheelbase_m] if geometry.wheelbase_m else WHEELBASES_M)[
        :, None
    ]
    if pulse.has_speed or pulse.peak_rad < STEEPEST_GRADE:
        return np.zeros((len(wheelbases_m), len(LOG_SCALES)))
    as_short = _bell(wheelbases_m / pulse.width_m, WIDTH_SPREAD)
    as_long = _bell(
        wheelbases_m / np.clip(pulse.edge_m, pulse.width_m / 15, pulse.width_m), EDGE_SPREAD
    )
    heights_mm = 1000 * pulse.area_m * np.exp(LOG_SCALES)
    is_layer = np.where((heights_mm > 0.8 * LOWEST_MM) & (heights_mm < 1.2 * HIGHEST_MM), 1, 0.1)
    shapes = as_short + 0.7 * (pulse.peak_rad > STEEP_RAD) * as_long
    return np.log(STRAY_LIKELIHOOD + is_layer * shapes)


def _bell(scale: Signal, spread: float) -> Signal:
    return np.exp(-(((LOG_SCALES - np.log(scale)) / spread) ** 2) / 2) / spread / 2.5
