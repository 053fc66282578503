"""Pitch along the way travelled, in cells of 1 cm.

Stops take no cells, so they cost the detector no context. Where the speed is not known a nominal
one stands in, and the cells are then really steps of time.
"""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from workers.layers.motion import GRAVITY_M_S2, Motion, Signal

CELL_M = 0.01
NOMINAL_M_S, FASTEST_M_S = 0.5, 15.0
# The bias is the median pitch rate, over spans of a second, within this time either way.
BIAS_REACH_S, BIAS_EVERY_S, BIAS_SPAN_S = 30.0, 15.0, 1.0
# Standing: the accelerometer shows little but its own noise, and far less than while driving.
STILL_M_S2, STILL_SHARE, STILL_SPAN_S = 0.07, 0.2, 0.4
STILL_RAD_S, SHORTEST_STOP_S = 0.01, 1.5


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
    gap: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.time_s)

    def block(self, start: int, stop: int) -> "Trace":
        return Trace(*(getattr(self, field.name)[start:stop] for field in fields(self)))


class Tracer:
    """Carries pitch and distance from one stretch of a log to the next."""

    def __init__(self) -> None:
        self.pitch_rad = self.travelled_m = 0.0

    def trace(self, motion: Motion, core: slice) -> Trace:
        """The cells of `core`. The rest of `motion` is context."""
        rate = _without_bias(motion)
        speed, has_speed = (values[core] for values in _speeds_m_s(motion, rate))
        pitch = self.pitch_rad + rate[core].cumsum() / motion.rate_hz
        way_m = self.travelled_m + np.append(0, abs(speed).cumsum()) / motion.rate_hz
        borders_m = np.arange(int(way_m[0] / CELL_M), int(way_m[-1] / CELL_M) + 1) * CELL_M
        self.pitch_rad, self.travelled_m = pitch[-1], way_m[-1]
        # Counted in samples, so that a cell's mean takes in parts of samples too.
        borders = np.interp(borders_m, way_m, np.arange(len(way_m)))
        middles = np.interp(borders_m[1:] - CELL_M / 2, way_m, np.arange(len(way_m)))
        nearest = np.minimum(middles.astype(int), len(speed) - 1)
        return Trace(
            time_s=motion.start_s + (core.start + middles - 0.5) / motion.rate_hz,
            pitch_rad=np.interp(middles - 0.5, np.arange(len(pitch)), pitch),
            forward_g=_means(motion.forward_m_s2[core], borders) / GRAVITY_M_S2,
            tof_m=_picked(motion.tof_m, core.start + nearest, np.nan),
            heading=np.where(speed[nearest] < 0, -1.0, 1.0),
            has_speed=has_speed[nearest],
            gap=_picked(motion.gap, core.start + nearest, False),
        )


def _picked(values: np.ndarray | None, places: np.ndarray, absent: float) -> np.ndarray:
    return np.full(len(places), absent) if values is None else values[places]


def _means(values: Signal, borders: Signal) -> Signal:
    totals = np.append(0, np.nan_to_num(values).cumsum(dtype=float))
    return np.diff(np.interp(borders, np.arange(len(totals)), totals)) / np.maximum(
        np.diff(borders), 1e-9
    )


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


def _speeds_m_s(motion: Motion, rate: Signal) -> tuple[Signal, NDArray[np.bool_]]:
    given = np.full(len(motion), np.nan) if motion.speed_m_s is None else motion.speed_m_s
    has_speed = np.isfinite(given)
    speed = np.where(has_speed, np.clip(given, -FASTEST_M_S, FASTEST_M_S), NOMINAL_M_S)
    if not has_speed.all() or np.ptp(speed) == 0:
        # One speed for the whole log is the cruising speed, and says nothing of stops.
        speed[_is_still(motion, rate) & (~has_speed | has_speed.all())] = 0
    return speed.astype(float), has_speed


def _is_still(motion: Motion, rate: Signal) -> NDArray[np.bool_]:
    span = max(4, round(STILL_SPAN_S * motion.rate_hz))
    up = np.nan_to_num(motion.up_m_s2.astype(float))
    shaking = uniform_filter1d(np.diff(up, prepend=up[0]) ** 2 / 2, span)
    limit = min(STILL_M_S2**2, STILL_SHARE**2 * np.quantile(shaking[::span], 0.9))
    still = (shaking < limit) & (uniform_filter1d(rate**2, span) < STILL_RAD_S**2)
    if motion.gap is not None:
        still &= ~motion.gap
    shortest = round(SHORTEST_STOP_S * motion.rate_hz) | 1
    return maximum_filter1d(minimum_filter1d(still, shortest), shortest + span)
