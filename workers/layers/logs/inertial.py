"""The accelerometer and gyroscope before their units and axes are known, and how they tilt."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workers.layers.logs.series import Singles
from workers.layers.logs.timeline import Floats
from workers.layers.motion import GRAVITY_M_S2
from workers.layers.signals import moving_mean

AXES = "xyz"
BIN_S = 0.1
# Tilt is what remains between means over these many bins: neither shaking nor drift.
TILT_BINS = (5, 61)
MOST_PLOTTED = 800


@dataclass(frozen=True)
class Inertial:
    """Readings in the logger's own units and axes, summarised ten times a second."""

    accel: list[Singles]
    gyro: list[Singles]
    rate_hz: float
    gap: NDArray[np.bool_]

    def binned(self, signal: NDArray) -> Floats:
        size = max(round(BIN_S * self.rate_hz), 1)
        return signal[: len(signal) // size * size].reshape(-1, size).mean(axis=1).astype(float)

    @cached_property
    def bin_s(self) -> float:
        return max(round(BIN_S * self.rate_hz), 1) / self.rate_hz

    @cached_property
    def forces(self) -> Floats:
        return np.column_stack([self.binned(axis) for axis in self.accel])

    @cached_property
    def gravity(self) -> Floats:
        return np.median(self.forces, axis=0)

    @cached_property
    def level_axes(self) -> list[int]:
        return [axis for axis in range(3) if axis != np.abs(self.gravity).argmax()]

    @cached_property
    def turns(self) -> Floats:
        """Tilt about each axis by the gyroscope, in its unit times seconds."""
        rates = np.column_stack([self.binned(axis) for axis in self.gyro])
        return tilt_of(np.cumsum(rates - np.median(rates, axis=0), axis=0) * self.bin_s)

    def scale_by_tilt(self) -> tuple[float, float] | None:
        """The range of rad/s per unit in which the accelerometer bears the gyroscope out."""
        size = np.linalg.norm(self.gravity)
        seen = tilt_of(np.cross(self.forces, self.gravity) / size**2)[:, self.level_axes].ravel()
        turned = self.turns[:, self.level_axes].ravel()
        # Only where it tilted: the flat between steps would add nothing but shaking.
        tilted = np.abs(turned) > 0.25 * np.percentile(np.abs(turned), 99.9)
        seen, turned = seen[tilted], turned[tilted]
        if (together := seen @ turned) <= 0:
            return None
        fit = together**2 / (seen @ seen) / (turned @ turned)
        error = np.sqrt(max(1 / fit - 1, 0) / max(len(turned) / TILT_BINS[0], 1))
        slope, spread = together / (turned @ turned), 1.2 + 3 * error
        return (slope / spread, slope * spread) if fit > 0.5 and error < 0.3 else None

    def turn_per_shake(self) -> float:
        logged = np.flatnonzero(~self.gap[:500_000])
        turn, shake = (
            np.sqrt(sum(float(signals[axis][logged].var()) for axis in self.level_axes))
            for signals in (self.gyro, self.accel)
        )
        shake *= GRAVITY_M_S2 / np.linalg.norm(self.gravity)
        return float(turn / shake) if shake else np.inf


def plot_of(inertial: Inertial) -> dict[str, list[float]]:
    """What can be shown before axes and units are known. Thinning keeps each stretch's peak."""
    turns = inertial.turns
    parts = np.array_split(np.arange(len(turns)), min(len(turns), MOST_PLOTTED))
    rows = [
        part[np.abs(turns[part][:, inertial.level_axes]).max(axis=1).argmax()] for part in parts
    ]
    series = {"time_s": (np.array(rows) + 0.5) * inertial.bin_s}
    for name, values in (("turn", turns), ("accel", inertial.forces)):
        series |= {f"{name}_{axis}": values[rows, place] for place, axis in enumerate(AXES)}
    return {name: np.nan_to_num(values).round(4).tolist() for name, values in series.items()}


def tilt_of(angles: Floats) -> Floats:
    short, long = (moving_mean(angles, count) for count in TILT_BINS)
    return short - long
