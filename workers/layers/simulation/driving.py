"""Where the robot's middle is at each instant."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from workers.layers.motion import Signal

BRAKING_S = 0.5
SURGE_PERIOD_S = 11.0


@dataclass(frozen=True)
class Leg:
    """Drive to `to_m`, backwards if that lies behind, then stand for `wait_s`."""

    to_m: float
    speed_m_s: float
    wait_s: float = 0.0


def places_m(legs: Sequence[Leg], rate_hz: float, surge: float = 0.0) -> Signal:
    """From 0 m. `surge` is the share by which the speed wanders."""
    times_s, corners_m = [0.0], [0.0]
    for leg in legs:
        arrival_s = times_s[-1] + abs(leg.to_m - corners_m[-1]) / leg.speed_m_s
        times_s += [arrival_s, arrival_s + leg.wait_s]
        corners_m += [leg.to_m, leg.to_m]
    time_s = np.arange(0, times_s[-1], 1 / rate_hz)
    turn = 2 * np.pi / SURGE_PERIOD_S
    sharp_m = np.interp(time_s + surge * np.sin(turn * time_s) / turn, times_s, corners_m)
    moves_m = uniform_filter1d(np.diff(sharp_m), max(1, round(BRAKING_S * rate_hz)), mode="nearest")
    return np.concatenate([[0], moves_m.cumsum()])
