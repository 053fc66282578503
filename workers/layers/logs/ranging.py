"""The distance sensor and the wheels, in metres and metres a second."""

import numpy as np

from workers.formats.logger_headings import METRES_A_SECOND
from workers.layers.logs import units
from workers.layers.logs.roles import ODOMETER, SPEED, TOF, TOF_STATUS, names_ranger
from workers.layers.logs.sensors import Sensors
from workers.layers.logs.series import Singles, resampled
from workers.layers.logs.settings import LogSettings
from workers.layers.signals import moving_mean

TOF_BRIDGED_S, SPEED_BRIDGED_S = 0.25, 2.5
ODOMETER_SMOOTHED_S = 0.5
FASTEST_M_S = 15.0


def tof_m(sensors: Sensors, settings: LogSettings) -> Singles | None:
    if TOF not in sensors.sources:
        return None
    source, findings = sensors.sources[TOF], sensors.findings
    if not settings.tof_column and _only_grows(sensors.series_of(TOF).columns[source.columns[0]]):
        sensors.sources.setdefault(ODOMETER, sensors.sources.pop(TOF))
        findings.inferred.pop("tof_column", None)
        return None
    _blank_by_status(sensors)
    seconds, values = sensors.readings(TOF)
    values = -values if (values < 0).sum() > 0.9 * len(values) else values
    has_target = (values > 0) & (values < units.NO_TARGET_MM)
    if not has_target.any() or np.ptp(values[has_target]) == 0:
        findings.warn("tof_unused", "The distance sensor never saw the ground, and is not used.")
        return None
    unit = settings.tof_unit or source.unit
    if unit not in units.METRES_PER:
        counts_mm = names_ranger(source) or bool((values >= units.NO_TARGET_MM).any())
        unit = units.tof_unit(float(np.median(values[has_target])), counts_mm, findings)
    elif not settings.tof_unit:
        findings.infer("tof_unit", unit, "By the heading.")
    metres = np.where(has_target, values * np.float32(units.METRES_PER[unit]), np.float32("nan"))
    return resampled(seconds, metres, sensors.grid, TOF_BRIDGED_S)


def _only_grows(values: Singles) -> bool:
    """A column called "distance" may be the distance driven."""
    steps = np.diff(values[np.isfinite(values)])
    return (steps > 0).sum() > 20 and steps.sum() > 0.5 * np.abs(steps).sum()


def _blank_by_status(sensors: Sensors) -> None:
    """Status 0 is a valid range. A column that is mostly something else is another status."""
    if TOF_STATUS in sensors.sources:
        columns = sensors.series_of(TOF).columns
        status, values = (columns[sensors.sources[role].columns[0]] for role in (TOF_STATUS, TOF))
        if (status == 0).sum() > (status > 0).sum():
            values[status > 0] = 0


def logged_speed(sensors: Sensors, settings: LogSettings, has_track: bool) -> Singles | None:
    """None where the unit is open and the track can settle it."""
    if SPEED not in sensors.sources:
        return _odometer_speed(sensors) if ODOMETER in sensors.sources else None
    source, findings = sensors.sources[SPEED], sensors.findings
    wheels = [
        resampled(*sensors.readings(SPEED, index), sensors.grid, SPEED_BRIDGED_S)
        for index in range(len(source.columns))
    ]
    speed = sum(wheels[1:], wheels[0]) / np.float32(len(wheels))
    unit = settings.speed_unit or ("m/s" if source.unit == "ms" else source.unit)
    if not (np.abs(speed) > 0).any() or (unit not in METRES_A_SECOND and has_track):
        return None
    if unit not in METRES_A_SECOND:
        unit = "m/s" if np.nanmax(np.abs(speed)) < 50 else "mm/s"
        message = (
            f'"{source.headings[0]}" gives no unit, and is read as {unit}. Heights rest on it.'
        )
        findings.warn("speed_unit_assumed", message, speed_unit=unit)
    if not settings.speed_unit:
        findings.infer("speed_unit", unit, "By the heading." if source.unit else "Assumed.")
    return speed * np.float32(METRES_A_SECOND[unit])


def _odometer_speed(sensors: Sensors) -> Singles | None:
    source = sensors.sources[ODOMETER]
    seconds, values = sensors.readings(ODOMETER)
    if source.unit not in units.METRES_PER or len(values) < 2:
        message = f'"{source.headings[0]}" seems to be the distance driven, but gives no unit.'
        sensors.findings.warn("odometer_unused", f"{message} Add one to its heading, such as (m).")
        return None
    driven_m = np.interp(sensors.grid, seconds, values) * units.METRES_PER[source.unit]
    speed = np.gradient(driven_m) * sensors.rate_hz
    # An odometer that is reset goes back at once.
    speed[np.abs(speed) > FASTEST_M_S * sensors.rate_hz / 10] = 0
    count = round(ODOMETER_SMOOTHED_S * sensors.rate_hz) | 1
    return moving_mean(speed, count).astype(np.float32)
