"""Pitch along the way travelled, in cells of 1 cm.

Stops take no cells, so they cost the detector no context. Where the speed is not known a nominal
one stands in, and the cells are then really steps of time.
"""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from workers.layers.motion import GRAVITY_M_S2, Motion, Signal
from workers.layers.signals import means_between
from workers.layers.steps.stops import standing

CELL_M = 0.01
SLOWEST_M_S, NOMINAL_M_S, FASTEST_M_S = 0.05, 0.5, 15.0
# Below this a receiver cannot tell a crawl from a stop.
GPS_FLOOR_M_S = 0.1
SLOWING_S = 0.5
# The bias is the median pitch rate, over spans of a second, within this time either way.
BIAS_REACH_S, BIAS_EVERY_S, BIAS_SPAN_S = 30.0, 15.0, 1.0


@dataclass(frozen=True)
class Trace:
    time_s: Signal
    # From an arbitrary zero that wanders slowly.
    pitch_rad: Signal
    forward_g: Signal
    tof_m: Signal
    # 1 going forward and -1 reversing.
    heading: Signal
    has_speed: NDArray[np.bool_]
    is_speed_rough: NDArray[np.bool_]
    gap: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.time_s)

    def block(self, start: int, stop: int) -> "Trace":
        return Trace(*(getattr(self, field.name)[start:stop] for field in fields(self)))


class Tracer:
    """Carries pitch and distance from one stretch of a log to the next."""

    def __init__(self) -> None:
        self.pitch_rad = self.travelled_m = self.driving_m_s2 = 0.0

    def trace(self, motion: Motion, core: slice) -> Trace:
        """The cells of `core`. The rest of `motion` is context."""
        rate = _without_bias(motion)
        speed, has_speed = (values[core] for values in self._speeds_m_s(motion, rate))
        pitch = self.pitch_rad + rate[core].cumsum() / motion.rate_hz
        way_m = self.travelled_m + np.append(0, abs(speed).cumsum()) / motion.rate_hz
        borders_m = np.arange(int(way_m[0] / CELL_M), int(way_m[-1] / CELL_M) + 1) * CELL_M
        self.pitch_rad, self.travelled_m = pitch[-1], way_m[-1]
        # Counted in samples, so that a cell's mean takes in parts of samples too.
        borders = np.interp(borders_m, way_m, np.arange(len(way_m), dtype=float))
        # A cell with a stop in it is placed by its end, since its middle in time is in the stop.
        longest = motion.rate_hz * CELL_M / SLOWEST_M_S
        middles = np.maximum((borders[:-1] + borders[1:]) / 2, borders[1:] - longest / 2)
        nearest = np.minimum(middles.astype(int), len(speed) - 1)
        return Trace(
            time_s=motion.start_s + (core.start + middles - 0.5) / motion.rate_hz,
            pitch_rad=np.interp(middles - 0.5, np.arange(len(pitch)), pitch),
            forward_g=means_between(np.nan_to_num(motion.forward_m_s2[core]), borders)
            / GRAVITY_M_S2,
            tof_m=_picked(motion.tof_m, core.start + nearest, np.nan),
            heading=np.where(speed[nearest] < 0, -1.0, 1.0),
            has_speed=has_speed[nearest],
            is_speed_rough=np.full(len(nearest), motion.is_speed_rough),
            gap=_picked(motion.gap, core.start + nearest, False),
        )

    def _speeds_m_s(self, motion: Motion, rate: Signal) -> tuple[Signal, NDArray[np.bool_]]:
        given = np.full(len(motion), np.nan) if motion.speed_m_s is None else motion.speed_m_s
        has_speed = abs(given) > GPS_FLOOR_M_S if motion.is_speed_rough else np.isfinite(given)
        speed = np.where(has_speed, np.clip(given, -FASTEST_M_S, FASTEST_M_S), NOMINAL_M_S)
        # One speed for the whole log is the cruising speed, and says nothing of stops.
        hides_stops = ~has_speed | (motion.is_speed_rough or np.ptp(speed) == 0)
        if hides_stops.any():
            is_standing, self.driving_m_s2 = standing(motion, rate, self.driving_m_s2)
            is_standing &= hides_stops
            speed[is_standing] = 0
            # How it slowed is not known, so a step with a stop on it gets no height from speed.
            has_speed &= ~maximum_filter1d(is_standing, round(SLOWING_S * motion.rate_hz) | 1)
        return speed.astype(float), has_speed


def _picked(values: np.ndarray | None, places: np.ndarray, absent: float) -> np.ndarray:
    return np.full(len(places), absent) if values is None else values[places]


def _without_bias(motion: Motion) -> Signal:
    logged = np.isfinite(motion.pitch_rate_rad_s)
    if motion.gap is not None:
        logged &= ~motion.gap
    rate = motion.pitch_rate_rad_s[logged].astype(float)
    level = np.zeros(len(motion))
    if len(rate) > 1:
        level[logged] = rate - _bias_rad_s(rate, motion.rate_hz)
    return level


def _bias_rad_s(rate: Signal, rate_hz: float) -> Signal:
    span = max(1, min(round(BIAS_SPAN_S * rate_hz), len(rate) // 4))
    stride = max(1, span // 5)
    totals = np.append(0, rate.cumsum())
    means = (totals[span:] - totals[:-span])[::stride] / span
    reach, every = (max(1, round(s * rate_hz / stride)) for s in (BIAS_REACH_S, BIAS_EVERY_S))
    knots = np.arange(0, len(means) + every, every)
    starts = np.clip(knots - reach, 0, max(len(means) - 2 * reach, 0))
    biases = np.median(means[starts[:, None] + np.arange(min(2 * reach, len(means)))], axis=1)
    return np.interp(np.arange(len(rate)), knots * stride, biases)
