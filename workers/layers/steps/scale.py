"""How long a pulse really is, where the speed is not known.

A pulse is the ramp smeared by the wheelbase: the longer of the two sets its width, and the shorter
its edges. Pitch cannot tell which is which. That is too rough for a height, but enough to tell a
hump of 2 m from a layer that holds.
"""

from dataclasses import dataclass

import numpy as np

from workers.layers.motion import RigGeometry
from workers.layers.steps.pulses import Pulse
from workers.layers.steps.step import GENTLEST_SLOPE, HIGHEST_MM

USUAL_WHEELBASE_M = 0.45
# The spread of logarithms: of a scale from a pulse's shape, with and without the wheelbase, and
# of robots' speeds about the nominal one.
SHAPE_SPREAD, BLIND_SPREAD, SPEED_SPREAD = 0.25, 0.42, 0.8
NEIGHBOURHOOD_CELLS = 4000


@dataclass(frozen=True)
class Sized:
    pulse: Pulse
    # True lengths over the trace's.
    scale: float
    height_m: float | None = None

    @property
    def is_measured(self) -> bool:
        return self.height_m is not None


def size_pulses(
    pulses: list[Pulse], fitted: list[Sized | None], geometry: RigGeometry
) -> list[Sized]:
    """`fitted` holds what the distance sensor made of each pulse."""
    centres = np.array([pulse.centre for pulse in pulses])
    guesses = np.log([_guess(pulse, geometry) for pulse in pulses])
    # A layer's edge shows the wheelbase; a stone's brief knock shows only the stone.
    weights = np.array([max(pulse.area_m, 1e-6) for pulse in pulses])
    sure = np.log([np.nan if each is None else each.scale for each in fitted])
    spread = SHAPE_SPREAD if geometry.wheelbase_m else BLIND_SPREAD
    trust = SPEED_SPREAD**2 / (SPEED_SPREAD**2 + spread**2)
    sized = []
    for pulse, fit in zip(pulses, fitted, strict=True):
        near = abs(centres - pulse.centre) < NEIGHBOURHOOD_CELLS
        if pulse.has_speed:
            sized.append(Sized(pulse, 1.0, pulse.area_m))
        elif fit:
            sized.append(fit)
        elif np.isfinite(sure[near]).any():
            sized.append(Sized(pulse, float(np.exp(np.nanmedian(sure[near])))))
        else:
            sized.append(Sized(pulse, float(np.exp(trust * _median(guesses[near], weights[near])))))
    return sized


def _median(values: np.ndarray, weights: np.ndarray) -> float:
    order = values.argsort()
    totals = np.sqrt(weights[order]).cumsum()
    return float(values[order[np.searchsorted(totals, totals[-1] / 2)]])


def _guess(pulse: Pulse, geometry: RigGeometry) -> float:
    wheelbase_m = geometry.wheelbase_m or USUAL_WHEELBASE_M
    if_short = wheelbase_m / pulse.width_m
    if_long = wheelbase_m / max(pulse.edge_m, pulse.width_m / 15)
    could_be_long = (
        pulse.peak_rad > 0.8 * GENTLEST_SLOPE and if_long * pulse.area_m < 1.3 * HIGHEST_MM / 1000
    )
    return float(np.sqrt(if_short * max(if_long, if_short))) if could_be_long else if_short
