"""When a log was recorded, and which of the fixes that came with it belong to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

import numpy as np

from workers.formats.instants import Clock, on_clock
from workers.formats.tracks import Track, match_clocks, read_track
from workers.formats.tracks.columns import FixColumns
from workers.formats.tracks.reading import table_track
from workers.layers.logs.bundle import Bundle
from workers.layers.logs.findings import Findings
from workers.layers.logs.sensors import Sensors
from workers.layers.logs.settings import LogSettings
from workers.layers.logs.travel import Whereabouts
from workers.refusals import CannotRead


def start_of(bundle: Bundle, sensors: Sensors, settings: LogSettings) -> tuple[float, Clock]:
    if settings.start_time:
        return on_clock(settings.start_time)
    # phyphox counts from 0, and keeps the time of its start in a table of its own.
    if sensors.main.clock == Clock.ELAPSED and (events := bundle.table_with("system time")):
        started_s = events.numbers(events.headings.index("system time"))[0]
        if np.isfinite(started_s):
            return started_s + float(sensors.grid[0]), Clock.UTC
    return float(sensors.grid[0]), sensors.main.clock


def whereabouts_of(
    bundle: Bundle, fixes: FixColumns | None, sensors: Sensors, settings: LogSettings
) -> Whereabouts | None:
    """A separate track comes first. One that cannot be used is reported, and stops nothing."""
    start = start_of(bundle, sensors, settings)
    with _reported(sensors.findings):
        tracks = [read_track(file, settings.date_order) for file in bundle.tracks]
        if tracks and (where := _matched(_joined(tracks), sensors, *start, settings)):
            return where
    with _reported(sensors.findings):
        if fixes and (series := sensors.series.get(id(fixes.table))):
            track, first_s = _fixed(fixes.track(series.fixes, series.clock)), sensors.grid[0]
            return Whereabouts(track, lambda time_s: time_s + first_s)
        if fixes:
            track = _fixed(table_track(fixes, settings.date_order))
            return _matched(track, sensors, *start, settings)
    return None


@contextmanager
def _reported(findings: Findings) -> Iterator[None]:
    try:
        yield
    except CannotRead as refusal:
        findings.warn(refusal.code, refusal.message)


def _matched(
    track: Track, sensors: Sensors, start_s: float, clock: Clock, settings: LogSettings
) -> Whereabouts | None:
    first_s, timeline = float(sensors.grid[0]), sensors.main.timeline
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
