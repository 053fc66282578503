"""What is driven over, how fast and when."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from workers.acoustics.simulation.surfaces import TYRES, Surface, Tyre

STEP_S = 0.1


@dataclass(frozen=True)
class Speeds:
    """Straight lines between these times. The last speed is kept to the end of the road."""

    times_s: Sequence[float]
    kmh: Sequence[float]


def steady_speed(kmh: float) -> Speeds:
    return Speeds([0], [kmh])


def changing_speeds(
    random: np.random.Generator,
    duration_s: float,
    kmh: tuple[float, float] = (30, 110),
    stop_share: float = 0.0,
) -> Speeds:
    """Cruising, then speeding up or braking at 0.4 to 2 m/s², and sometimes to a stop."""
    times_s, speeds = [0.0], [random.uniform(*kmh)]
    while times_s[-1] < duration_s:
        target = 0.0 if random.random() < stop_share else random.uniform(*kmh)
        leaves_s = times_s[-1] + random.uniform(2, 20)
        change_s = 0.1 + abs(target - speeds[-1]) / 3.6 / random.uniform(0.4, 2)
        times_s += [leaves_s, leaves_s + change_s]
        speeds += [speeds[-1], target]
    return Speeds([*times_s, times_s[-1] + 10], [*speeds, kmh[1]])


@dataclass(frozen=True)
class Drive:
    """`stretches` are lengths in metres with their surfaces. The recorder's clock shows `start`."""

    stretches: Sequence[tuple[float, Surface]]
    speeds: Speeds
    tyre: Tyre = TYRES["Summer"]
    start: datetime = datetime(2026, 6, 2, 9, 30, tzinfo=UTC)
    rate_hz: int = 16_000
    channels: int = 1
    passing_per_km: float = 0.0
    # The standard deviation of the slow variation within one surface.
    unevenness_db: float = 0.3
    seed: int = 0

    @property
    def ends_m(self) -> np.ndarray:
        return np.cumsum([length_m for length_m, _ in self.stretches])

    @property
    def duration_s(self) -> float:
        return float(self.time_at(self.ends_m[-1]))

    def speed_at(self, times_s: ArrayLike) -> np.ndarray:
        return np.interp(np.asarray(times_s, float), self.speeds.times_s, self.speeds.kmh) / 3.6

    def distance_at(self, times_s: ArrayLike) -> np.ndarray:
        return np.interp(np.asarray(times_s, float), *self._course)

    def time_at(self, distances_m: ArrayLike) -> np.ndarray:
        return np.interp(np.asarray(distances_m, float), *self._course[::-1])

    @cached_property
    def _course(self) -> tuple[np.ndarray, np.ndarray]:
        longest_s = self.speeds.times_s[-1] + 3.6 * self.ends_m[-1] / self.speeds.kmh[-1] + 10
        times_s = np.arange(0, longest_s, STEP_S)
        return times_s, np.r_[0, np.cumsum(self.speed_at(times_s[:-1] + STEP_S / 2) * STEP_S)]
