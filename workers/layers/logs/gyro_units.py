"""The gyroscope's unit: as given, as headed, or the one that the robot's motion bears out."""

import math
from typing import get_args

import numpy as np

from workers.layers.logs.findings import Findings
from workers.layers.logs.inertial import Inertial
from workers.layers.logs.roles import Source
from workers.layers.logs.settings import GyroUnit, LogSettings
from workers.refusals import NeedsAnswer

_DEGREE = math.pi / 180
RAD_S_PER = {"rad/s": 1.0, "deg/s": _DEGREE, "mdeg/s": _DEGREE / 1000} | {
    "counts_250": _DEGREE / 131,
    "counts_500": _DEGREE / 65.5,
    "counts_1000": _DEGREE / 32.8,
    "counts_2000": _DEGREE / 16.4,
}
# A rigid body that shakes by 1 m/s² turns by about this much, in rad/s: logs of two robots, a
# wheelchair and a phone gave 0.015 to 0.35.
TURN_PER_SHAKE = (0.006, 0.45)
FASTEST_TURN_RAD_S = 40.0


def gyro_unit(inertial: Inertial, source: Source, settings: LogSettings, findings: Findings) -> str:
    fastest = max(float(np.percentile(np.abs(axis[::3]), 99.9)) for axis in inertial.gyro)
    if settings.gyro_unit:
        unit: str = settings.gyro_unit
    elif source.unit in RAD_S_PER:
        unit = source.unit
        findings.infer("gyro_unit", unit, "By the heading.")
    elif "seconds_elapsed" in source.table.headings:
        unit = "rad/s"
        findings.infer("gyro_unit", unit, "Sensor Logger writes no other.")
    else:
        is_raw = all(
            number % 1 == 0 for number in np.nan_to_num(source.table.numbers(source.columns[0]))
        )
        evidence = inertial.turn_per_shake(), fastest, inertial.scale_by_tilt()
        return _by_motion(*evidence, is_raw, findings)
    _refuse_impossible(unit, inertial.scale_by_tilt(), fastest, findings)
    return unit


def _refuse_impossible(
    unit: str, by_tilt: tuple[float, float] | None, fastest: float, findings: Findings
) -> None:
    scale = RAD_S_PER[unit]
    is_far_out = by_tilt is not None and not by_tilt[0] / 10 < scale < by_tilt[1] * 10
    if is_far_out or fastest * scale > FASTEST_TURN_RAD_S:
        raise NeedsAnswer(
            "wrong_gyro_unit",
            f"The gyroscope in {findings.name} cannot be in {unit}: the robot would tilt far "
            "more, or far less, than its accelerometer shows. Choose its unit.",
            "gyro_unit",
            [other for other in RAD_S_PER if other != unit],
        )


def _by_motion(
    turn_per_shake: float,
    fastest: float,
    by_tilt: tuple[float, float] | None,
    is_raw: bool,
    findings: Findings,
) -> str:
    """`by_tilt` is the range of rad/s per unit that makes the two sensors tilt alike."""
    units = [unit for unit in RAD_S_PER if is_raw or not unit.startswith("counts")]
    units = [unit for unit in units if fastest * RAD_S_PER[unit] < FASTEST_TURN_RAD_S]
    low, high = by_tilt or (0, math.inf)
    alike = [unit for unit in units if low < RAD_S_PER[unit] < high]
    if by_tilt and len(alike) == 1:
        findings.infer("gyro_unit", alike[0], "The accelerometer tilts by as much in this unit.")
        return alike[0]
    low, high = TURN_PER_SHAKE
    possible = [unit for unit in alike or units if low < turn_per_shake * RAD_S_PER[unit] < high]
    if len(possible) == 1:
        findings.infer("gyro_unit", possible[0], "No other fits how much the robot shakes.")
        return possible[0]
    raise NeedsAnswer(
        "unknown_gyro_unit",
        f"{findings.name} does not give its gyroscope's unit, and its motion fits "
        f"{' or '.join(possible) or 'none for certain'}. Choose the unit; for raw counts, the "
        "range that the sensor was set to.",
        "gyro_unit",
        possible or get_args(GyroUnit),
    )
