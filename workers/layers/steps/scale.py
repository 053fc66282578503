"""How long a pulse really is, where the speed is not known.

A pulse is the ramp smeared by the wheelbase: the longer of the two sets its width, and the shorter
its edges. Pitch cannot tell which is which. That is too rough for a height, but enough to tell a
hump of 2 m from a layer that holds.
"""

from dataclasses import dataclass

import numpy as np

from workers.layers.motion import RigGeometry, Signal
from workers.layers.steps.pulses import Pulse
from workers.layers.steps.step import GENTLEST_SLOPE, HIGHEST_MM, STEEPEST_GRADE
from workers.layers.steps.trace import CELL_M

USUAL_WHEELBASE_M = 0.45
NEIGHBOURHOOD_CELLS = 4000
# Spreads of logarithms: of robots' speeds and wheelbases, and of a scale read from a pulse's width
# or from its edges.
SPEED_SPREAD, WHEELBASE_SPREAD, WIDTH_SPREAD, EDGE_SPREAD = 0.8, 0.35, 0.15, 0.25
LOG_SCALES = np.linspace(-2.5, 2.5, 101)
# A stone, a rounded hump or a change of speed fits neither reading.
STRAY_LIKELIHOOD = 0.3
# Neighbours are often alike, as the two sides of a hump are, and then say the same thing twice.
INDEPENDENCE = 0.5
WIDEST_SPREAD = 0.14


@dataclass(frozen=True)
class Sized:
    pulse: Pulse
    # True lengths over the trace's.
    scale: float
    height_m: float | None = None
    # The standard error of the height's logarithm.
    spread: float = 0.0

    @property
    def is_measured(self) -> bool:
        return self.height_m is not None


def size_pulses(
    pulses: list[Pulse], fitted: dict[Pulse, Sized], geometry: RigGeometry
) -> list[Sized]:
    """`fitted` holds the pulses that the distance sensor could measure."""
    sized = {pulse: _by_speed(pulse) for pulse in pulses if pulse.has_speed} | fitted
    if len(sized) < len(pulses):
        centres = np.array([pulse.centre for pulse in pulses])
        evidence = INDEPENDENCE * np.log([_likelihood(pulse, geometry) for pulse in pulses])
        sure = np.array([fitted[pulse].scale if pulse in fitted else np.nan for pulse in pulses])
        for pulse in set(pulses).difference(sized):
            near = abs(centres - pulse.centre) < NEIGHBOURHOOD_CELLS
            sized[pulse] = Sized(pulse, _scale(sure[near], evidence[near], geometry))
    return [sized[pulse] for pulse in pulses]


def _by_speed(pulse: Pulse) -> Sized:
    """The base under a pulse is about as unsure as the ground beside it is rough."""
    doubt_m = 0.7 * pulse.roughness_rad * (pulse.outline.stop - pulse.outline.start) * CELL_M
    spread = min(doubt_m / pulse.area_m, WIDEST_SPREAD) if pulse.has_fine_speed else WIDEST_SPREAD
    return Sized(pulse, 1.0, pulse.area_m, spread)


def _scale(sure: Signal, evidence: Signal, geometry: RigGeometry) -> float:
    """A robot keeps to much the same speed, so neighbours share their evidence."""
    if np.isfinite(sure).any():
        return float(np.nanmedian(sure))
    variance = SPEED_SPREAD**2 + (0 if geometry.wheelbase_m else WHEELBASE_SPREAD**2)
    likeliest = LOG_SCALES[(evidence.sum(axis=0) - LOG_SCALES**2 / variance / 2).argmax()]
    return float(np.exp(likeliest * SPEED_SPREAD**2 / variance))


def _likelihood(pulse: Pulse, geometry: RigGeometry) -> Signal:
    if pulse.has_speed or pulse.peak_rad < STEEPEST_GRADE:
        return np.ones_like(LOG_SCALES)
    wheelbase_m = geometry.wheelbase_m or USUAL_WHEELBASE_M
    if_short = wheelbase_m / pulse.width_m
    if_long = wheelbase_m / np.clip(pulse.edge_m, pulse.width_m / 15, pulse.width_m)
    highest_m = HIGHEST_MM / 1000 * (1.3 if geometry.wheelbase_m else 2.5)
    could_be_long = pulse.peak_rad > 0.85 * GENTLEST_SLOPE and if_long * pulse.area_m < highest_m
    as_long = could_be_long * 0.7 * _bell(if_long, EDGE_SPREAD)
    return STRAY_LIKELIHOOD + _bell(if_short, WIDTH_SPREAD) + as_long


def _bell(scale: float, spread: float) -> Signal:
    return np.exp(-(((LOG_SCALES - np.log(scale)) / spread) ** 2) / 2) / spread / 2.5
