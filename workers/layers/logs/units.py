"""The unit of the accelerometer and of the distance sensor, where only one is possible."""

import numpy as np
from numpy.typing import NDArray

from workers.geometry.units import METRES_PER_UNIT
from workers.layers.logs.findings import Findings
from workers.layers.motion import GRAVITY_M_S2
from workers.refusals import CannotAnalyse, NeedsAnswer

# The counts are an MPU6050's, which most such sensors share.
PER_G = {"g": 1, "m/s2": GRAVITY_M_S2, "ft/s2": 32.174, "mg": 1000} | {
    f"counts_{2 << n}g": 16384 >> n for n in range(4)
}
METRES_PER = {unit: METRES_PER_UNIT[unit] for unit in ("mm", "cm", "m", "in")}
# A small robot's sensor is this far off the ground. Outdoors it sees no further.
RIDE_HEIGHTS_M = (0.025, 0.8)
# The VL53 family gives 8190 or 8191 when it has no target.
NO_TARGET_MM = 8190


def unit_of_gravity(vector: NDArray[np.floating]) -> str | None:
    size = float(np.linalg.norm(vector))
    return next((unit for unit, one_g in PER_G.items() if 0.75 < size / one_g < 1.3), None)


def accel_unit(
    gravity: NDArray[np.floating], given: str | None, headed: str | None, findings: Findings
) -> str:
    unit, size = unit_of_gravity(gravity), float(np.linalg.norm(gravity))
    if unit is None:
        raise CannotAnalyse(
            "no_gravity",
            f"The accelerometer in {findings.name} reads {size:.3g} at rest, which is gravity in "
            "no unit, so it does not show which way is up. Export the acceleration with gravity: "
            "TotalAcceleration or Gravity in Sensor Logger, Acceleration with g in phyphox.",
        )
    if given and given != unit:
        raise CannotAnalyse(
            "wrong_accel_unit",
            f"The accelerometer in {findings.name} reads {size:.3g} at rest, which is gravity in "
            f"{unit} and not in {given}. Correct the unit.",
            {"accel_unit": unit},
        )
    if headed in PER_G and headed != unit:
        message = f"The accelerometer's heading says {headed}, but its readings are in {unit}."
        findings.warn("unit_not_as_headed", message)
    if not given:
        findings.infer("accel_unit", unit, f"Gravity reads {size:.4g}.")
    return unit


def tof_unit(usual: float, counts_mm: bool, findings: Findings) -> str:
    low_m, high_m = RIDE_HEIGHTS_M
    possible = [unit for unit in ("mm", "cm", "m") if low_m <= usual * METRES_PER[unit] <= high_m]
    if not possible and (usual > 100 or usual < 2):
        possible = ["mm" if usual > 100 else "m"]
    if len(possible) == 1 or (counts_mm and "mm" in possible):
        findings.infer("tof_unit", possible[0], f"The ground is usually {usual:.3g} away.")
        return possible[0]
    raise NeedsAnswer(
        "unknown_tof_unit",
        f"The distance sensor in {findings.name} usually reads {usual:.3g}, with no unit. "
        "Say which.",
        "tof_unit",
        possible or list(METRES_PER),
    )
