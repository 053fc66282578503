"""From a survey's files to `Motion`, with an account of all that was inferred on the way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from itertools import pairwise

import numpy as np

from workers.contract import InputFile, Progress, ignore_progress, stage
from workers.formats.instants import Clock
from workers.formats.tracks import Track, match_clocks, read_track
from workers.formats.tracks.reading import table_track
from workers.layers.logs import mounting, ranging, travel, units
from workers.layers.logs.bundle import Bundle, opened
from workers.layers.logs.findings import Findings
from workers.layers.logs.labels import labels_of
from workers.layers.logs.mapping import Mapping, map_columns
from workers.layers.logs.mounting import Inertial
from workers.layers.logs.roles import ACCEL, GRAVITY, GYRO, LABEL, SPEED, is_wheel
from workers.layers.logs.sensors import Sensors, read_sensors
from workers.layers.logs.series import Singles
from workers.layers.logs.settings import LogSettings
from workers.layers.logs.travel import Whereabouts
from workers.layers.motion import GRAVITY_M_S2, Motion
from workers.refusals import CannotRead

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
        start_s, clock = _start(bundle, sensors, settings)
        where = _whereabouts(bundle, mapping, sensors, start_s, clock, settings)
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


def _start(bundle: Bundle, sensors: Sensors, settings: LogSettings) -> tuple[float, Clock]:
    if start := settings.start_time:
        clock = Clock.UTC if start.tzinfo else Clock.LOCAL
        return start.replace(tzinfo=start.tzinfo or UTC).timestamp(), clock
    # phyphox counts from 0, and keeps the time of its start in a table of its own.
    if sensors.main.clock == Clock.ELAPSED and (events := bundle.table_with("system time")):
        started_s = events.numbers(events.headings.index("system time"))[0]
        if np.isfinite(started_s):
            return started_s + float(sensors.grid[0]), Clock.UTC
    return float(sensors.grid[0]), sensors.main.clock


def _whereabouts(
    bundle: Bundle,
    mapping: Mapping,
    sensors: Sensors,
    start_s: float,
    clock: Clock,
    settings: LogSettings,
) -> Whereabouts | None:
    """A track that cannot be used is reported, and the steps are still found."""
    first_s, timeline = float(sensors.grid[0]), sensors.main.timeline
    fixes = mapping.fixes
    try:
        if bundle.tracks:
            track = _joined([read_track(file, settings.date_order) for file in bundle.tracks])
        elif fixes and id(fixes.table) in sensors.series:
            track = _fixed(fixes.track(sensors.series[id(fixes.table)].fixes, sensors.main.clock))
            return Whereabouts(track, lambda time_s: time_s + first_s)
        elif fixes:
            track = _fixed(table_track(fixes, settings.date_order))
        else:
            return None
    except CannotRead as refusal:
        sensors.findings.warn(refusal.code, refusal.message)
        return None
    if track.clock == sensors.main.clock == Clock.ELAPSED:
        start_s, clock = first_s, Clock.ELAPSED
    # Only a real clock is trusted across its jumps; a counter just started again.
    is_real = sensors.main.clock != Clock.ELAPSED and not settings.start_time
    ahead = timeline.on_logger_clock if is_real else np.asarray
    duration_s = float(sensors.grid[-1]) - first_s
    middle_s = first_s + duration_s / 2
    jumped_s = float(ahead(np.array(middle_s))) - middle_s
    match = match_clocks(track, start_s + jumped_s, duration_s, clock, settings.utc_offset_h)
    sensors.findings.notices += [match.notice] if match.notice else []
    if match.shift_s is None:
        return None
    shift_s = start_s - first_s + match.shift_s
    return Whereabouts(track, lambda time_s: ahead(time_s + first_s) + shift_s)


def _joined(tracks: list[Track]) -> Track:
    if len(tracks) == 1:
        return tracks[0]
    for one, other in pairwise(sorted(tracks, key=lambda track: track.instants[0])):
        if other.instants[0] < one.instants[-1]:
            raise CannotRead(
                "several_tracks",
                f"{one.name} and {other.name} cover the same time, so neither is used. Send the "
                "log with its own track alone.",
            )
    rows = [np.c_[one.instants, one.lon, one.lat, one.speed_m_s, one.accuracy_m] for one in tracks]
    return Track.of_fixes(np.concatenate(rows), tracks[0].clock, tracks[0].name)


def _fixed(track: Track) -> Track:
    if len(track) < 2:
        raise CannotRead("no_fix", f"The receiver in {track.name} never had a fix.")
    return track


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
    rad_s = units.RAD_S_PER[mounting.gyro_unit(inertial, gyro_source, settings, findings)]
    axis = mounting.pitch_axis(inertial, rad_s, gyro_source, settings.pitch_axis, findings)
    frame, backwards = mounting.frame_of(inertial, axis), settings.mounted_backwards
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
    return f"{'+' if direction[axis] > 0 else '-'}{mounting.AXES[axis]}"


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
