"""A track from any of its formats. The content decides which, since names are often wrong."""

import re

import numpy as np

from workers.contract import InputFile
from workers.formats import road_limits
from workers.formats.dates import DateOrder
from workers.formats.logger_tables import BlockReader, LoggerTable, logger_tables
from workers.formats.logger_times import is_time_heading, past_midnight, time_column
from workers.formats.road_kinds import HEAD_BYTES, RoadKind, kind_of
from workers.formats.tracks.columns import FixColumns, fix_role
from workers.formats.tracks.nmea import SENTENCE, read_nmea
from workers.formats.tracks.timed_gpx import read_timed_gpx
from workers.formats.tracks.track import MOST_FIXES, Track
from workers.refusals import CannotRead, Refusal

LARGEST_BYTES = 250_000_000
SHORTEST_STEP_S = 0.02
# A position, a time and what a receiver adds. A wider table is some other record with a place.
WIDEST_TABLE = 30
_TIMED_POINT = re.compile(rb"<(\w+:)?trkpt\b(?:(?!</).|</(?!\w*:?trkpt)){0,600}?time>", re.S)


def read_track(file: InputFile, date_order: DateOrder | None = None) -> Track:
    """It has at least two fixes."""
    road_limits.check_size(file.name, file.path.stat().st_size, LARGEST_BYTES)
    if kind_of(file) == RoadKind.GPX:
        track = read_timed_gpx(file)
    elif _is_nmea(file):
        track = read_nmea(file)
    else:
        track = table_track(_table_of_fixes(file), date_order)
    road_limits.check_limit(file.name, len(track), MOST_FIXES, "fixes")
    if len(track) < 2:
        raise CannotRead(
            "no_fix",
            f"{file.name} holds {'only one' if len(track) else 'no'} valid fix with a time. Let "
            "the receiver find its position in the open before setting off.",
        )
    return track


def is_track_format(file: InputFile) -> bool:
    """GPX or NMEA, even if it turns out to lack times or fixes."""
    return kind_of(file) == RoadKind.GPX or _is_nmea(file)


def looks_like_track(file: InputFile) -> bool:
    """Timed fixes, judged from the head of the file. A robot's log with GPS has them too."""
    if kind_of(file) == RoadKind.GPX:
        return _TIMED_POINT.search(_head(file)) is not None
    try:
        return _is_nmea(file) or _is_timed(_table_of_fixes(file).table)
    except Refusal:
        return False


def _is_timed(table: LoggerTable) -> bool:
    time = time_column(table, SHORTEST_STEP_S, "day_first")
    if time is None or table.layout.width > WIDEST_TABLE or len(table.layout.sample) < 3:
        return False
    return bool(0 < np.nanmedian(np.abs(np.diff(time.first_seconds(table)))) <= 30)


def _head(file: InputFile) -> bytes:
    return file.head(HEAD_BYTES).replace(b"\0", b"")


def _is_nmea(file: InputFile) -> bool:
    head = _head(file)
    return not head.startswith(b"PK") and SENTENCE.search(head) is not None


def _table_of_fixes(file: InputFile) -> FixColumns:
    tables = logger_tables(file, lambda cell: bool(fix_role(cell)) or is_time_heading(cell))
    if found := next(filter(None, map(FixColumns.of, tables)), None):
        return found
    raise CannotRead(
        "not_a_track",
        f"{file.name} is not a GPS track. Give a GPX or NMEA file, or a table with columns for "
        "time, latitude and longitude.",
    )


def table_track(found: FixColumns, date_order: DateOrder | None = None) -> Track:
    name = found.table.file.name
    if not (time := time_column(found.table, SHORTEST_STEP_S, date_order)):
        raise CannotRead(
            "track_without_times",
            f"{name} has positions but no column of times, so they cannot be matched to a "
            "recording. Export the track again with its timestamps.",
        )
    numbers = [*found.columns.values(), *([] if time.is_text else [time.column])]
    blocks = BlockReader(found.table, numbers, [time.column]).blocks()
    timed = ((block, time.seconds(block[str(time.column)], name)) for block in blocks)
    parts = []
    for block, seconds in timed:
        parts.append(found.fixes_in(block, seconds, seconds))
        road_limits.check_limit(name, sum(map(len, parts)), MOST_FIXES, "fixes")
    fixes = np.concatenate(parts)
    fixes[:, 0] = past_midnight(fixes[:, 0])
    return found.track(fixes, time.scale.clock)
