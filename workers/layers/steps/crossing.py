"""What pitch and the distance sensor do while a robot crosses one ramp, in closed form."""

from typing import NamedTuple

import numpy as np

from workers.layers.motion import Signal


class Crossing(NamedTuple):
    """Each field is an array that broadcasts against places on the trace."""

    # Where on the trace the robot's middle passes the ramp's.
    shift: Signal
    log_wheelbase_m: Signal
    # Pitch shows shapes and not sizes, so these five are in wheelbases. The first is the trace's
    # unit of length.
    log_unit: Signal
    log_height: Signal
    log_ramp: Signal
    log_wheel: Signal
    ahead: Signal
    # The width of the distance sensor's spot.
    log_spot_m: Signal
    # 0 for a rigid body, whose pitch has the rise over the wheelbase as its sine. Tyres that squash
    # and wheels that slip flatten a steep pitch, and at 1 that ratio is its tangent.
    give: Signal

    @property
    def height_m(self) -> Signal:
        return np.exp(self.log_height + self.log_wheelbase_m)

    @property
    def unit_m(self) -> Signal:
        return np.exp(self.log_unit + self.log_wheelbase_m)

    @property
    def ahead_m(self) -> Signal:
        return self.ahead * np.exp(self.log_wheelbase_m)


def signals(
    crossing: Crossing, places: Signal, sign: Signal, mount_m: Signal
) -> tuple[Signal, Signal]:
    """Pitch, and the change in range. `mount_m` is the range on level ground."""
    wheelbase_m, spot_m = np.exp(crossing.log_wheelbase_m), np.exp(crossing.log_spot_m)
    unit_m, height_m, ramp_m, wheel_m = wheelbase_m * np.exp(crossing[2:6])
    ahead_m = crossing.ahead_m
    along_m = (places - crossing.shift) * unit_m
    # A step down is a step up in a mirror.
    rear_m, front_m = (
        _hub_m(sign * (along_m + side * wheelbase_m / 2), height_m, ramp_m, wheel_m)
        for side in (-1, 1)
    )
    ratio = (front_m - rear_m) / wheelbase_m
    sine = np.clip(
        ratio / np.sqrt(1 + np.maximum(crossing.give, -0.3) * ratio**2 + 1e-6), -0.9, 0.9
    )
    cosine = np.sqrt(1 - sine**2)
    above_m = mount_m - wheel_m
    sensor_along_m = along_m + wheelbase_m / 2 + ahead_m * cosine - above_m * sine
    sensor_height_m = front_m + wheel_m + ahead_m * sine + above_m * cosine
    seen_slope = sign * height_m / np.hypot(ramp_m, spot_m)
    to_ramp_m = (sensor_height_m - height_m / 2 - seen_slope * sensor_along_m) / np.maximum(
        cosine + seen_slope * sine, 0.1
    )
    range_m = np.clip(to_ramp_m, (sensor_height_m - height_m) / cosine, sensor_height_m / cosine)
    return np.arcsin(sine), range_m - mount_m


def _hub_m(along_m: Signal, height_m: Signal, ramp_m: Signal, wheel_m: Signal) -> Signal:
    """A round wheel rolls up the ramp, whose middle is at 0, and then pivots on its top."""
    slope = height_m / ramp_m
    secant = np.sqrt(1 + slope**2)
    from_top_m = np.minimum(along_m - ramp_m / 2, 0)
    pivoting_m = np.maximum(from_top_m, -wheel_m * slope / secant)
    drop_m = wheel_m - np.sqrt(np.maximum(wheel_m**2 - pivoting_m**2, 0))
    return np.maximum(height_m - drop_m + slope * (from_top_m - pivoting_m), 0)
