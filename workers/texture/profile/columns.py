"""Which columns of a table are the distance and the heights."""

from collections.abc import Sequence

import numpy as np

from workers.formats.cells import shown
from workers.formats.profile_head import ProfileHead, wheel_path_in
from workers.refusals import CannotRead, NeedsAnswer
from workers.texture.mpd import Floats

MOST_HEIGHT_COLUMNS = 16
CHAINAGE_WORDS = {"chainage", "station", "stationing", "ch", "sta"}
DISTANCE_WORDS = CHAINAGE_WORDS | {"distance", "dist", "position", "pos", "x", "odometer", "length"}
HEIGHT_WORDS = {"height", "depth", "elevation", "elev", "profile", "z", "h", "amplitude", "laser"}
# What profilers log beside the trace, and the results that are worked out from it.
OTHER_WORDS = (
    {"time", "timestamp", "t", "date", "speed", "velocity", "temp", "temperature", "intensity"}
    | {"lat", "latitude", "lon", "long", "longitude", "easting", "northing", "gps", "altitude"}
    | {"flag", "valid", "quality", "status", "dropout", "event", "acceleration", "accel"}
    | {"mpd", "mtd", "smtd", "etd", "msd", "rms", "iri", "rut", "bpn", "diameter"}
)
COUNTER_WORDS = {"no", "nr", "number", "index", "id", "point", "sample", "row", "n"}


def distance_candidates(head: ProfileHead) -> list[int]:
    """Headings decide. Where none does, the column is one that climbs or falls evenly."""
    usable = _usable(head)
    named = [column for column in usable if _says(head, column, DISTANCE_WORDS)]
    named = [c for c in named if not _says(head, c, HEIGHT_WORDS) or advances(head.numbers[:, c])]
    even = [column for column in named or usable if advances(head.numbers[:, column])]
    if named:
        return [c for c in even if _says(head, c, {"distance"})] or even or named
    even = [column for column in even if not _says(head, column, HEIGHT_WORDS)]
    return [column for column in even if not is_counter(head.numbers[:, column])] or even


def height_candidates(head: ProfileHead, distances: Sequence[int]) -> list[int]:
    """A named column counts even if it opens with nothing but drop-outs."""
    rest = [column for column in _usable(head) if column not in distances]
    named = [column for column in rest if is_named_height(head, column)]
    return named or [
        column
        for column in rest
        if varies(head.numbers[:, column]) and not _says(head, column, DISTANCE_WORDS)
    ]


def is_named_height(head: ProfileHead, column: int) -> bool:
    return _says(head, column, HEIGHT_WORDS) or bool(wheel_path_in(head.headings[column]))


def choose_distance(head: ProfileHead, answer: str | None) -> int | None:
    if answer:
        return _column_called(head, answer, "distance_column")
    candidates = distance_candidates(head)
    if len(candidates) > 1:
        raise _which(head, candidates, "distance_column", "the distance along the run")
    return candidates[0] if candidates else None


def choose_heights(head: ProfileHead, distance: int | None, answer: str | None) -> list[int]:
    if answer:
        return _columns_called(head, answer)
    candidates = height_candidates(head, [] if distance is None else [distance])
    if not candidates or len(candidates) > MOST_HEIGHT_COLUMNS:
        raise CannotRead(
            "not_a_profile",
            f"{head.file.name} is not a laser profile: no column of heights was found. A profile "
            "has one sample to a row, under headings such as Distance (m) and Height (mm). "
            "Check that it is the right file, or name its height columns.",
        )
    paths = {wheel_path_in(head.headings[column]) for column in candidates} - {None}
    if len(candidates) > 1 and len(paths) < len(candidates):
        raise _which(head, candidates, "height_columns", "the height of the surface")
    return candidates


def advances(values: Floats) -> bool:
    """Repeats aside, most steps are between about half and twice the usual one."""
    steps = np.diff(values[~np.isnan(values)])
    steps = steps[steps != 0]
    if not steps.size:
        return False
    usual = np.median(steps)
    return bool(np.mean(np.abs(steps - 1.25 * usual) < 0.8 * abs(usual)) >= 0.9)


def varies(values: Floats) -> bool:
    return np.unique(values[~np.isnan(values)]).size > 1 and not advances(values)


def is_counter(values: Floats) -> bool:
    values = values[~np.isnan(values)]
    return values.size > 1 and values[0] % 1 == 0 and np.median(np.abs(np.diff(values))) == 1


def _says(head: ProfileHead, column: int, words: set[str]) -> bool:
    return not words.isdisjoint(head.headings[column].words)


def _usable(head: ProfileHead) -> list[int]:
    return [
        column
        for column, heading in enumerate(head.headings)
        if not _says(head, column, OTHER_WORDS)
        and (heading.unit or not _says(head, column, COUNTER_WORDS) or _is_place(head, column))
    ]


def _is_place(head: ProfileHead, column: int) -> bool:
    """ "Sample height" is a height, but "Profile no" only counts."""
    named = _says(head, column, DISTANCE_WORDS | HEIGHT_WORDS)
    return named and head.headings[column].words[-1] not in COUNTER_WORDS


def _columns_called(head: ProfileHead, answer: str) -> list[int]:
    whole = answer.strip().casefold() in map(str.casefold, head.layout.header or [])
    names = [answer] if whole else answer.split(",")
    columns = list(dict.fromkeys(_column_called(head, name, "height_columns") for name in names))
    if len(columns) > MOST_HEIGHT_COLUMNS:
        raise CannotRead(
            "too_many_columns", f"Name at most {MOST_HEIGHT_COLUMNS} height columns at a time."
        )
    return columns


def _column_called(head: ProfileHead, name: str, setting: str) -> int:
    columns = range(head.layout.width)
    known = {str(column + 1): column for column in columns}
    known |= {head.name_of(column).casefold(): column for column in columns}
    if name.strip().casefold() not in known:
        message = f"{head.file.name} has no column {shown(name)}. Choose one of its columns."
        raise NeedsAnswer("no_such_column", message, setting, [*map(head.name_of, columns[:50])])
    return known[name.strip().casefold()]


def _which(head: ProfileHead, columns: Sequence[int], setting: str, what: str) -> NeedsAnswer:
    names = [head.name_of(column) for column in columns[:MOST_HEIGHT_COLUMNS]]
    message = (
        f"{head.file.name} has several columns that could be {what}: "
        f"{', '.join(map(shown, names))}. Say which."
    )
    if setting == "height_columns":
        names.append(",".join(str(column + 1) for column in columns))
    return NeedsAnswer("ambiguous_column", message, setting, names)
