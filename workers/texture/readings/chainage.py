"""Columns of chainage and offset, in metres."""

import re
from functools import partial
from typing import Any

from workers.formats.cells import plain_text, shown
from workers.formats.headers import unit_named
from workers.formats.layout import Layout
from workers.geometry.stations import parse_station
from workers.geometry.units import METRES_PER_UNIT
from workers.refusals import NeedsAnswer
from workers.texture.readings.fields import CELLS_JUDGED, Column, Source
from workers.texture.readings.measures import number_and_unit
from workers.texture.readings.vocabulary import heading_of

_FEET = ("ft", "us_ft")
_PLUS_FORM = re.compile(r"\d\s*\+\s*(\d{2,3})(?!\d)")
_SIDE = re.compile(r"(?<![a-z])(?:(left|lhs|lt|l)|right|rhs|rt|r)(?![a-z])\.?")


def chainage_unit(columns: list[Column], source: Source) -> str:
    """The heading's unit, else the person's answer, else the stations' form, else the default."""
    settings = source.settings
    stated = next(filter(None, map(_heading_unit, columns)), None) or settings.chainage_unit
    cells = [cell for column in columns for cell in column.distinct]
    unit = stated or _unit_of_stations(cells) or _default_unit(columns, cells, source)
    # A project in US survey feet means those by "ft".
    if unit == "ft" and (settings.chainage_unit or settings.default_chainage_unit) == "us_ft":
        unit = "us_ft"
    if cells and not stated:
        source.findings.inferred["chainage_unit"] = unit
    return unit


def read_stations(column: Column, shared_unit: str, source: Source) -> list[Any]:
    own = _heading_unit(column)
    unit = shared_unit if own is None or (own == "ft" and shared_unit in _FEET) else own
    return column.parsed(partial(_station_m, unit, source.layout_for(column)))


def read_offsets(column: Column, along_unit: str, source: Source) -> list[Any]:
    unit = _heading_unit(column) or source.settings.offset_unit
    if unit is None:
        unit = source.findings.inferred["offset_unit"] = (
            "ft" if along_unit in (*_FEET, "mi") else "m"
        )
    return column.parsed(partial(_offset_m, unit, source.layout_for(column)))


def read_lengths_m(column: Column, source: Source) -> list[Any]:
    return column.parsed(
        partial(_length_m, _heading_unit(column) or "m", source.layout_for(column))
    )


def _heading_unit(column: Column) -> str | None:
    heading = heading_of(column.name)
    words = {*heading.phrase.split()}
    if heading.unit in METRES_PER_UNIT:
        return heading.unit
    if words & {"mp", "bmp", "emp", "milepost", "mile"}:
        return "mi"
    return "km" if words & {"km", "kp", "pk"} else None


def _unit_of_stations(cells: list[str]) -> str | None:
    """1+234 is metric and 12+34 is in feet."""
    digits = [len(match[1]) for cell in cells[:1000] if (match := _PLUS_FORM.search(cell))]
    return None if not digits else "m" if digits.count(3) >= digits.count(2) else "ft"


def _default_unit(columns: list[Column], cells: list[str], source: Source) -> str:
    """Fractions that span less than any road would in metres may be kilometres or miles."""
    default = source.settings.default_chainage_unit
    if not cells:
        return default
    layout = source.layout_for(columns[0])
    numbers = sorted({n for cell in cells[:CELLS_JUDGED] if (n := layout.number(cell)) is not None})
    is_dense = len(numbers) > 1 and (numbers[-1] - numbers[0]) / (len(numbers) - 1) < 1
    if is_dense and default not in ("km", "mi"):
        raise NeedsAnswer(
            "unit_needed",
            f"{source.place}: {shown(columns[0].name)} has no unit, and runs from {numbers[0]:g} "
            f"to {numbers[-1]:g} in small steps, as kilometres or miles would. Say which unit.",
            "chainage_unit",
            ["m", "km", "ft", "us_ft", "mi"],
        )
    return default


def _station_m(unit: str, layout: Layout, cell: str) -> float:
    if (number := layout.number(cell)) is not None:
        return number if unit == "m" else round(number * METRES_PER_UNIT[unit], 9)
    try:
        return parse_station(plain_text(cell), {"km": "m", "mi": "ft"}.get(unit, unit))
    except ValueError:
        example = "12+34.56" if unit in (*_FEET, "mi") else "1+234.5"
        raise ValueError(f"is not a chainage such as {example} or 1234.5") from None


def _offset_m(unit: str, layout: Layout, cell: str) -> float:
    text = plain_text(cell).lower()
    if text in ("cl", "c/l", "centre", "center", "centreline", "centerline"):
        return 0.0
    side = _SIDE.search(text)
    metres = _length_m(unit, layout, _SIDE.sub("", text, count=1).strip())
    if side and not side[1] and metres < 0:
        raise ValueError("is both negative, which is left, and marked right")
    return -abs(metres) if side and side[1] else metres


def _length_m(unit: str, layout: Layout, cell: str) -> float:
    number, written = number_and_unit(cell.lstrip("±"), layout)
    if (named := unit_named(written) if written else unit) not in METRES_PER_UNIT:
        raise ValueError("is not a distance")
    return number * METRES_PER_UNIT[named]
