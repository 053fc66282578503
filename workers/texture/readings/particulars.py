"""Where, when and by whom: everything in a row but its readings."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from workers.contract import Row
from workers.formats.cells import plain_text
from workers.formats.dates import parse_dates
from workers.texture.readings import chainage
from workers.texture.readings.fields import Column, Fault, Source
from workers.texture.readings.vocabulary import WHEEL_PATHS

MAX_TEXT_LENGTH = 2000
_TEXT_ROLES = ("point", "site", "lane", "mix", "layer", "operator", "instrument", "remarks")
_STATION_ROLES = ("station", "from_station", "to_station")
_DIRECTIONS = {
    "increasing": r"\+|i|inc|incr|increasing|increment|up[- ]?(chainage|station)|forward|fwd",
    "decreasing": r"d|dec|decr|decreasing|decrement|down[- ]?(chainage|station)|reverse|rev",
}
_PURPOSES = {
    "control": r"(contractor|quality|process)? ?control|qc",
    "acceptance": r"acceptance|qa",
    "referee": r"referee|dispute",
    "trial": r"trial",
}
_SIDES = {"left": "l|lt|lhs|left", "right": "r|rt|rhs|right", "centre": "c|cl|centre|center"}
_ANGLE = re.compile(
    r"([nsew]?) ?([-+]?)(\d+(?:\.\d+)?)(?:[°º:d ]+(\d+(?:\.\d+)?))?"
    r"(?:['′’: ]+(\d+(?:\.\d+)?))?[°º'′’\"”″ ]*([nsew]?)"
)


def read_particulars(columns: list[Column], numbers: list[int], source: Source) -> Iterator[Row]:
    """A cell that cannot be read is left out with a warning, so the test itself is kept."""
    fields: dict[str, Any] = {"row": numbers, "sheet": [source.layout.sheet] * len(numbers)}
    for key, values in _parsed_columns(columns, source):
        fields[key] = _without_faults(values, numbers, source)
    steps = [step for keys, step in _STEPS if not fields.keys().isdisjoint(keys)]
    with_blanks = [key for key, values in fields.items() if key != "sheet" and None in values]
    for cells in zip(*fields.values(), strict=True):
        row = dict(zip(fields, cells, strict=True))
        for key in with_blanks:
            if row[key] is None:
                del row[key]
        for step in steps:
            step(row, source)
        yield row


def _parsed_columns(columns: list[Column], source: Source) -> Iterator[tuple[str, list[Any]]]:
    stations = [column for column in columns if column.role in _STATION_ROLES]
    unit = chainage.chainage_unit(stations, source)
    for column in columns:
        role = column.role
        if role in _TEXT_ROLES:
            yield role, column.parsed(_text)
        elif role in _WORD_PARSERS:
            yield role, column.parsed(_WORD_PARSERS[role])
        elif role in ("date", "laid_on"):
            yield role, _read_dates(column, source)
        elif role in _STATION_ROLES:
            yield f"{role}_m", chainage.read_stations(column, unit, source)
        elif role == "offset":
            yield "offset_m", chainage.read_offsets(column, unit, source)
        elif role == "accuracy":
            yield "accuracy_m", chainage.read_lengths_m(column, source)


def _without_faults(values: list[Any], numbers: list[int], source: Source) -> list[Any]:
    if Fault not in set(map(type, values)):
        return values
    for number, value in zip(numbers, values, strict=True):
        if isinstance(value, Fault):
            source.warn(number, "cell_left_out", f"{value.message} The test is kept without it.")
    return [None if isinstance(value, Fault) else value for value in values]


def _read_dates(column: Column, source: Source) -> list[Any]:
    order = source.settings.date_order
    if spelt := re.search(r"\b(dd?\W?mm?|mm?\W?dd?)\W?yy", column.name.lower()):
        order = "day_first" if spelt[1][0] == "d" else "month_first"
    dates = parse_dates(column.distinct, order, source.place)

    def iso(cell: str) -> str:
        if (date := dates[cell]) is None:
            raise ValueError("is not a date such as 2025-04-30")
        return date.isoformat()

    return column.parsed(iso)


def _text(cell: str) -> str:
    """Data frames write lane 1 as 1.0."""
    return cell[:-2] if cell.endswith(".0") and cell[:-2].isdigit() else cell[:MAX_TEXT_LENGTH]


def _one_of(patterns: dict[str, str], cell: str) -> str:
    for name, pattern in patterns.items():
        if re.fullmatch(pattern, plain_text(cell).lower()):
            return name
    raise ValueError(f"is not one of {', '.join(patterns)}")


def _wheel_path(cell: str) -> str:
    words = re.sub(r"[\s_-]*(wheel[\s_-]?(path|track)s?|\bwp)$", "", plain_text(cell).lower())
    return _one_of(WHEEL_PATHS, words or cell)


def _degrees(limit: int, hemispheres: str, cell: str) -> float:
    """Decimal degrees, or degrees, minutes and seconds."""
    match = _ANGLE.fullmatch(plain_text(cell.replace("º", "°")).lower().replace(",", "."))
    if match and (hemisphere := match[1] + match[6]) in ("", *hemispheres):
        degrees, minutes, seconds = (float(part or 0) for part in match.group(3, 4, 5))
        angle = degrees + minutes / 60 + seconds / 3600
        if angle <= limit and max(minutes, seconds) < 60:
            return -angle if match[2] == "-" or hemisphere == hemispheres[1] else angle
    raise ValueError(f"is not in degrees between -{limit} and {limit}")


_latitude, _longitude = partial(_degrees, 90, "ns"), partial(_degrees, 180, "ew")


def _coordinates(cell: str) -> tuple[float, float]:
    for separator in (r"\s*;\s*", r",\s+", r"(?<=[NS])\s+", r"\s+", ","):
        if len(parts := re.split(separator, cell.strip("() "))) == 2:
            return _latitude(parts[0]), _longitude(parts[1])
    raise ValueError("is not a latitude and a longitude")


_WORD_PARSERS: dict[str, Callable[[str], Any]] = {
    "direction": partial(_one_of, _DIRECTIONS),
    "purpose": partial(_one_of, _PURPOSES),
    "side": partial(_one_of, _SIDES),
    "wheel_path": _wheel_path,
    "latitude": _latitude,
    "longitude": _longitude,
    "coordinates": _coordinates,
}


def _settle_fix(row: Row, source: Source) -> None:
    fix = row.pop("latitude", None), row.pop("longitude", None)
    fix = row.pop("coordinates", fix)
    if fix.count(None) == 1:
        message = "It has only one of latitude and longitude, so it is kept without them."
        source.warn(row["row"], "half_a_position", message)
    # Receivers write 0, 0 when they have no fix.
    elif any(fix):
        row["latitude"], row["longitude"] = fix


def _settle_interval(row: Row, source: Source) -> None:
    start, end = row.get("from_station_m", row.get("station_m")), row.get("to_station_m")
    row.pop("station_m", None)
    if start is None or end is None or start == end:
        row.pop("from_station_m", None)
        row.pop("to_station_m", None)
        if start is not None:
            row["station_m"] = start
    elif start < end:
        row["from_station_m"] = start
    else:
        row["from_station_m"], row["to_station_m"] = end, start
        row.setdefault("direction", "decreasing")


def _settle_side(row: Row, source: Source) -> None:
    if row.pop("side", None) == "left" and "offset_m" in row:
        row["offset_m"] = -abs(row["offset_m"])


_STEPS = (
    (("latitude", "longitude", "coordinates"), _settle_fix),
    (("from_station_m", "to_station_m"), _settle_interval),
    (("side",), _settle_side),
)
