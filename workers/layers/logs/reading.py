"""From a survey's files to `Motion`, with an account of all that was inferred on the way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workers.contract import InputFile, Progress, ignore_progress, stage
from workers.formats.instants import Clock
from workers.layers.logs import mounting, ranging, travel, units
from workers.layers.logs.bundle import Bundle, opened
from workers.layers.logs.findings import Findings
from workers.layers.logs.gyro_units import RAD_S_PER, gyro_unit
from workers.layers.logs.inertial import AXES, Inertial, plot_of
from workers.layers.logs.labels import labels_of
from workers.layers.logs.mapping import Mapping, map_columns
from workers.layers.logs.roles import ACCEL, GRAVITY, GYRO, LABEL, SPEED, is_wheel
from workers.layers.logs.sensors import Sensors, read_sensors
from workers.layers.logs.series import Singles
from workers.layers.logs.settings import LogSettings
from workers.layers.logs.tracking import start_of, whereabouts_of
from workers.layers.logs.travel import Whereabouts
from workers.layers.motion import GRAVITY_M_S2, Motion
from workers.refusals import NeedsAnswer

NOTED_GAP_S = 0.5


@dataclass(frozen=True)
class Log:
    motion: Motion
    findings: Findings
    # When it started, in seconds on `clock`.
    start_s: float
    clock: Clock
    whereabouts: Whereabouts | None
    # "wheels", "given", "gps" or "".
    speed_source: str
    # The sensor's axes that point forward, left and up, such as "+y", "-x" and "+z".
    axes: tuple[str, ...]
    headings: list[str]


def read_log(
    files: Sequence[InputFile],
    settings: LogSettings = LogSettings(),  # noqa: B008
    progress: Progress = ignore_progress,
) -> Log:
    with opened(files) as bundle:
        findings = Findings(bundle.name)
        mapping = map_columns(bundle, settings, findings)
        sensors = read_sensors(bundle, mapping, settings, findings, stage(progress, 0, 0.8))
        start_s, clock = start_of(bundle, sensors, settings)
        where = whereabouts_of(bundle, mapping.fixes, sensors, settings)
    tof_m = ranging.tof_m(sensors, settings)
    wheels = _wheel_speed(sensors, mapping, where, settings)
    motion, axes = _in_robot_frame(bundle, sensors, settings, wheels)
    motion, speed_source = _with_speed(motion, wheels, where, settings, findings)
    motion = _with_labels(replace(motion, tof_m=tof_m), sensors)
    if where and clock != Clock.UTC and where.track.clock == Clock.UTC:
        start_s, clock = float(where.instants(np.zeros(1))[0]), Clock.UTC
    headings = list(dict.fromkeys(name for table in bundle.tables for name in table.headings))
    progress(1.0)
    return Log(motion, findings, start_s, clock, where, speed_source, axes, headings)


def _wheel_speed(
    sensors: Sensors, mapping: Mapping, where: Whereabouts | None, settings: LogSettings
) -> Singles | None:
    """A speed beside the fixes is the receiver's, unless it does what a receiver's cannot."""
    source = sensors.sources.get(SPEED)
    is_beside_fixes = source and mapping.fixes and "speed" in mapping.fixes.columns
    if not (source and where and is_beside_fixes) or is_wheel(source) or settings.speed_unit:
        return ranging.logged_speed(sensors, settings, has_track=False)
    logged = sensors.series_of(SPEED).columns[source.columns[0]]
    changes = np.count_nonzero(np.diff(logged[np.isfinite(logged)]))
    # -1 is a receiver's word for no speed.
    is_wheels = changes > 2 * len(where.track) or ((logged < -0.02) & (logged != -1)).any()
    return ranging.logged_speed(sensors, settings, has_track=True) if is_wheels else None


def _in_robot_frame(
    bundle: Bundle, sensors: Sensors, settings: LogSettings, wheels: Singles | None
) -> tuple[Motion, tuple[str, ...]]:
    findings, gyro_source = sensors.findings, sensors.sources[GYRO]
    inertial = _inertial(bundle, sensors)
    unit = units.accel_unit(
        inertial.gravity, settings.accel_unit, sensors.sources[ACCEL].unit, findings
    )
    m_s2 = GRAVITY_M_S2 / units.PER_G[unit]
    try:
        rad_s = RAD_S_PER[gyro_unit(inertial, gyro_source, settings, findings)]
        axis = mounting.pitch_axis(inertial, rad_s, gyro_source, settings.pitch_axis, findings)
    except NeedsAnswer as question:
        question.plot = plot_of(inertial)
        raise
    frame, backwards = mounting.frame_of(inertial, axis), settings.mounted_backwards
    inertial = mounting.right_handed(inertial, frame, axis, rad_s, findings)
    if backwards is None and wheels is not None:
        backwards = mounting.faces_backwards(inertial, frame, rad_s, wheels)
        if backwards:
            findings.infer("mounted_backwards", True, "It feels braking as the wheels speed up.")
    forward, left, up = frame * ([[-1], [-1], [1]] if backwards else 1)
    pitch, roll, yaw = (mounting.along(way, inertial.gyro, rad_s) for way in (-left, forward, up))
    inertial.gyro.clear()
    ahead, aside, above = (mounting.along(way, inertial.accel, m_s2) for way in (forward, left, up))
    motion = Motion(sensors.rate_hz, pitch, roll, yaw, ahead, aside, above, gap=inertial.gap)
    return motion, tuple(map(_axis_name, (forward, left, up)))


def _axis_name(direction: np.ndarray) -> str:
    axis = int(np.abs(direction).argmax())
    return f"{'+' if direction[axis] > 0 else '-'}{AXES[axis]}"


def _inertial(bundle: Bundle, sensors: Sensors) -> Inertial:
    gap = np.zeros(len(sensors.grid), bool)
    accel, gyro = sensors.vector(ACCEL, gap), sensors.vector(GYRO, gap)
    if GRAVITY in sensors.sources:
        accel = [own + g for own, g in zip(accel, sensors.vector(GRAVITY, gap), strict=True)]
    if _is_apples_sign(bundle):
        accel = [-axis for axis in accel]
    if gap.sum() > NOTED_GAP_S * sensors.rate_hz:
        sensors.findings.warn(
            "gaps",
            f"Nothing was logged for {gap.sum() / sensors.rate_hz:.1f} s in all, first at "
            f"{gap.argmax() / sensors.rate_hz:.1f} s. A step crossed then would be missed.",
        )
    return Inertial(accel, gyro, sensors.rate_hz, gap)


def _is_apples_sign(bundle: Bundle) -> bool:
    """Sensor Logger passes on an iPhone's accelerations, which are negated, unless told not to."""
    if not (table := bundle.table_with("platform")):
        return False
    facts = dict(zip(table.headings, table.layout.sample[0], strict=True))
    return facts["platform"] == "ios" and facts.get("standardisation") != "true"


def _with_speed(
    motion: Motion,
    wheels: Singles | None,
    where: Whereabouts | None,
    settings: LogSettings,
    findings: Findings,
) -> tuple[Motion, str]:
    if wheels is not None:
        return replace(motion, speed_m_s=wheels), "wheels"
    if settings.speed_m_s:
        speed, source = np.full(len(motion), settings.speed_m_s, np.float32), "given"
    elif where:
        speed, source = where.speeds(motion), "gps"
    else:
        return motion, ""
    if reversals := travel.reversals_s(where, motion) if where else []:
        speed = travel.signed(speed, reversals, motion.rate_hz)
        findings.warn(
            "reversing",
            f"The track doubles back with no turn at {reversals[0]:.0f} s, so the robot is taken "
            f"to have reversed, for {(speed < 0).sum() / motion.rate_hz:.0f} s in all.",
        )
    return replace(motion, speed_m_s=speed, is_speed_rough=source == "gps"), source


def _with_labels(motion: Motion, sensors: Sensors) -> Motion:
    if LABEL not in sensors.sources:
        return motion
    seconds, codes = sensors.readings(LABEL)
    nearest = np.searchsorted(seconds, sensors.grid - 0.5 / sensors.rate_hz).clip(
        max=len(codes) - 1
    )
    names = sensors.series_of(LABEL).label_codes
    labels = labels_of(codes[nearest].astype(np.int8), names, motion, sensors.findings)
    return replace(motion, labels=labels)
