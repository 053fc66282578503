"""Cells that hold a number with a unit, turned into the unit that RoadQA stores."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from statistics import median
from typing import Any

from workers.formats.cells import parse_number, plain_text, shown
from workers.formats.headers import parse_heading, unit_named
from workers.formats.layout import Layout
from workers.geometry.units import METRES_PER_UNIT, mm_per
from workers.refusals import CannotAnalyse, NeedsAnswer
from workers.texture.readings.fields import CELLS_JUDGED, Column, Source
from workers.texture.readings.reduction import celsius
from workers.texture.readings.vocabulary import heading_of

_WITH_UNIT = re.compile(r"([-+]?[\d.,' ]*\d)\.?\s*([^\d\s.,].{0,12})")
_LIST_SEPARATOR = re.compile(r"[;/|×x\s]+|,\s+|,$")


@dataclass(frozen=True)
class Measure:
    """`infer` names a unit only where the numbers are physically possible in no other."""

    setting: str
    choices: tuple[str, ...]
    converters: Mapping[str, Callable[[float], float]]
    infer: Callable[[list[float]], str | None]


def _scaling(factors: Mapping[str, float]) -> dict[str, Callable[[float], float]]:
    return {unit: float(factor).__mul__ for unit, factor in factors.items()}


def _depth_unit(depths: list[float]) -> str | None:
    """0.4 in is over 10 mm and 0.1 mm is smoother than any road; between them, ask."""
    usual = median(depths)
    return "mm" if 0.4 <= usual <= 15 else "in" if 0 < usual < 0.1 else None


def _volume_unit(volumes: list[float]) -> str | None:
    usual = median(volumes)
    return "mm3" if usual >= 5000 else "ml" if 10 <= usual <= 500 else None


def _temperature_unit(degrees: list[float]) -> str | None:
    """A wet surface is above freezing, and below 60 °C."""
    usual = median(degrees)
    return "c" if usual < 32 else "f" if usual > 60 else "c" if min(degrees) < 32 else None


_TO_MM = _scaling({unit: round(mm_per(unit), 9) for unit in METRES_PER_UNIT})
DEPTH = Measure("depth_unit", ("mm", "in", "um"), _TO_MM, _depth_unit)
PATCH_SIZE = Measure(
    "diameter_unit", ("mm", "cm", "in"), _TO_MM, lambda sizes: "mm" if median(sizes) >= 80 else None
)
VOLUME = Measure(
    "volume_unit",
    ("ml", "mm3", "in3"),
    _scaling({"ml": 1, "mm3": 1e-3, "in3": 2.54**3}),
    _volume_unit,
)
TEMPERATURE = Measure("temperature_unit", ("c", "f"), {"c": float, "f": celsius}, _temperature_unit)


def number_and_unit(cell: str, layout: Layout) -> tuple[float, str]:
    """ "1.2 mm" gives 1.2 and "mm"."""
    if (number := _number(cell, layout)) is not None:
        return number, ""
    match = _WITH_UNIT.fullmatch(plain_text(cell))
    if match and (number := _number(match[1], layout)) is not None:
        return number, match[2]
    raise ValueError("is not a number")


def _number(cell: str, layout: Layout) -> float | None:
    number = layout.number(cell)
    # Typed sheets mix their marks, and "1,25" can mean only one thing.
    return parse_number(cell, not layout.decimal_comma) if number is None else number


def listed(cell: str, layout: Layout) -> list[str]:
    """The numbers of "240, 245, 238" or "240/245 mm", each with the unit that ends the cell."""
    parts = [part for part in _LIST_SEPARATOR.split(plain_text(cell)) if part]
    tight_list = ",.*," if layout.decimal_comma else r",.*,|,\d{3}"
    if len(parts) in (1, 2) and re.search(tight_list, parts[0]):
        parts[:1] = parts[0].split(",")
    units = [part for part in parts if unit_named(part)]
    numbers = [part for part in parts if part not in units] or [cell]
    return [f"{number} {units[-1]}" if units else number for number in numbers]


def read_measures(
    columns: list[Column], measure: Measure, source: Source, as_lists: bool = False
) -> list[list[Any]]:
    """Columns of one kind, such as four diameters. A unit stated on one serves the rest."""
    stated = [_stated_unit(column, measure) for column in columns]
    shared = next(filter(None, stated), None) or getattr(source.settings, measure.setting)
    shared = shared or _inferred_unit(columns, measure, source, as_lists)
    parsed = []
    for column, unit in zip(columns, stated, strict=True):
        layout = source.layout_for(column)
        convert = partial(_convert, measure, unit or shared, layout)
        parsed.append(column.parsed(_each(convert, layout) if as_lists else convert))
    return parsed


def read_plain(column: Column, source: Source, as_lists: bool = False) -> list[Any]:
    layout = source.layout_for(column)

    def convert(cell: str) -> float:
        number, unit = number_and_unit(cell, layout)
        if unit.lower() not in ("", "bpn", "ptv"):
            raise ValueError("is not a number")
        return number

    return column.parsed(_each(convert, layout) if as_lists else convert)


def read_own(column: Column, stored_unit: str, source: Source) -> list[Any]:
    """An organisation's quantity. Lengths and their ratios convert; other units must match."""
    layout, written = source.layout_for(column), _own_unit_in(column.name, stored_unit)
    if (heading_factor := _factor(written, stored_unit)) is None:
        raise CannotAnalyse(
            "other_unit",
            f"{source.place}: {shown(column.name)} is in {written}, but the quantity is kept in "
            f"{stored_unit}. Convert the column, or define a quantity in that unit.",
        )

    def convert(cell: str) -> float:
        number, unit = number_and_unit(cell, layout)
        if (factor := _factor(unit, stored_unit) if unit else heading_factor) is None:
            raise ValueError(f"is not a number in {stored_unit or 'the usual form'}")
        return number * factor

    return column.parsed(convert)


def _each(convert: Callable[[str], float], layout: Layout) -> Callable[[str], list[float]]:
    return lambda cell: [convert(part) for part in listed(cell, layout)]


def _convert(measure: Measure, usual_unit: str | None, layout: Layout, cell: str) -> float:
    number, written = number_and_unit(cell, layout)
    unit = unit_named(written) if written and written != "°" else usual_unit
    if unit is None or unit not in measure.converters:
        raise ValueError(f"is not a number in {' or '.join(measure.choices)}")
    return measure.converters[unit](number)


def _stated_unit(column: Column, measure: Measure) -> str | None:
    unit = heading_of(column.name).unit or unit_named(column.name)
    return unit if unit in measure.converters else None


def _inferred_unit(
    columns: list[Column], measure: Measure, source: Source, as_lists: bool
) -> str | None:
    cells = [cell for column in columns for cell in column.distinct[:CELLS_JUDGED]]
    layout = source.layout_for(columns[0])
    cells = [part for cell in cells for part in listed(cell, layout)] if as_lists else cells
    numbers = [_number(cell.rstrip("°"), layout) for cell in cells]
    if not (bare := [number for number in numbers if number is not None]):
        return None
    if unit := measure.infer(bare):
        source.findings.inferred[measure.setting] = unit
        return unit
    raise NeedsAnswer(
        "unit_needed",
        f"{source.place}: {shown(columns[0].name)} has no unit, and values such as "
        f"{median(bare):g} do not settle it. Say which unit they are in.",
        measure.setting,
        measure.choices,
    )


def _own_unit_in(name: str, stored_unit: str) -> str:
    text = plain_text(name)
    if ratio := re.search(r"[^\W_]{1,6} ?/ ?[^\W_]{1,6}", text):
        return ratio[0]
    heading = parse_heading(text)
    if "/" not in stored_unit:
        return heading.unit or ""
    # "iri_in_mi"
    last = re.split(r"[\s_]+", text.replace("_per_", "_"))[-2:]
    return "/".join(last) if len(last) == 2 and all(map(unit_named, last)) else ""


def _factor(written: str, stored: str) -> float | None:
    if not written or _spelling(written) == _spelling(stored):
        return 1.0
    sizes = _size(written), _size(stored)
    if written.count("/") != stored.count("/") or sizes[0] is None or sizes[1] is None:
        return None
    return sizes[0] / sizes[1]


def _spelling(unit: str) -> str:
    return unit_named(unit) or re.sub(r"[\s^]", "", plain_text(unit).lower())


def _size(unit: str) -> float | None:
    """A length in metres, or a ratio of two lengths."""
    sizes = [METRES_PER_UNIT.get(unit_named(part) or "", 0.0) for part in unit.split("/")]
    return sizes[0] / (sizes[1] if sizes[1:] else 1) if all(sizes) else None
