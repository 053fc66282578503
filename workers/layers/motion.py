"""How a robot moved, in its own frame and in SI units, whatever logged it."""

from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import NDArray

GRAVITY_M_S2 = 9.80665
NO_CHANGE, UP, DOWN = 0, 1, -1

Signal = NDArray[np.floating]


@dataclass(frozen=True)
class RigGeometry:
    wheelbase_m: float | None = None
    tof_ahead_m: float | None = None  # From the front axle to the distance sensor's spot.
    wheel_radius_m: float | None = None


@dataclass(frozen=True)
class Motion:
    """Evenly spaced samples, the first of them `start_s` after the start of the log.

    Accelerations include gravity: at rest on the level, `up_m_s2` is +9.81 and, nose up,
    `forward_m_s2` is positive. The gyroscope's bias is still in the rates.
    """

    rate_hz: float
    pitch_rate_rad_s: Signal  # Positive nose up.
    roll_rate_rad_s: Signal  # Positive as the left side rises.
    yaw_rate_rad_s: Signal  # Positive turning left.
    forward_m_s2: Signal
    lateral_m_s2: Signal  # Positive to the left.
    up_m_s2: Signal
    tof_m: Signal | None = None  # The distance sensor; NaN where it has no target.
    speed_m_s: Signal | None = None  # Negative when reversing; NaN where it is not known.
    gap: NDArray[np.bool_] | None = None  # Nothing was logged here: the values are filled in.
    labels: NDArray[np.int8] | None = None  # NO_CHANGE, UP or DOWN.
    start_s: float = 0.0
    is_speed_rough: bool = False  # From GPS, which at a walk may be a fifth off, or read 0.

    def __len__(self) -> int:
        return len(self.pitch_rate_rad_s)

    @property
    def duration_s(self) -> float:
        return len(self) / self.rate_hz

    @property
    def time_s(self) -> NDArray[np.float64]:
        return self.start_s + np.arange(len(self)) / self.rate_hz

    def block(self, start: int, stop: int) -> "Motion":
        """Samples `start` to `stop`, sharing their memory and keeping their times."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        signals = {
            name: value[start:stop]
            for name, value in values.items()
            if isinstance(value, np.ndarray)
        }
        return replace(self, start_s=self.start_s + start / self.rate_hz, **signals)  # type: ignore[arg-type]
