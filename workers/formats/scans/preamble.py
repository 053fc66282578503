"""What the lines above a scan's numbers say of its spacing, unit and size."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from workers.formats.cells import parse_number, plain_text
from workers.formats.headers import parse_heading, unit_named
from workers.geometry.units import METRES_PER_UNIT

_NUMBER = re.compile(r"(?<![\w.])[+-]?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?", re.IGNORECASE)
_STEP = r"(spacing|step|step size|pitch|interval|increment|pixel size|cell ?size)"
_X, _Y = r"(x|columns?|cols?|point|sample)", r"(y|rows?|line|profile)"
_EITHER = r"(xy|x y|grid|pixel|lateral)"
# "Resolution" alone may be the instrument's, and not the spacing of this scan.
KEYS = {
    "x_step": rf"{_X} {_STEP}|{_STEP} {_X}|x resolution|dx|delta x",
    "y_step": rf"{_Y} {_STEP}|{_STEP} {_Y}|y resolution|dy|delta y",
    "step": rf"({_EITHER} )?{_STEP}|{_EITHER} (resolution|calibration)",
    "width": "width",
    "height": "height",
    "columns": "ncols",
    "rows": "nrows",
    "no_data": r"(no ?data|missing|invalid)( value)?",
}
_PAIR_OF_STEPS = re.compile(
    rf"{_STEP}[ _(\[]*(?P<lead>[a-zμ]m)?[)\]:= ]*(?P<x>\d[\d.,]*) ?(?P<x_unit>[a-zμ]m)? ?[x×*] ?"
    r"(?P<y>\d[\d.,]*) ?(?P<unit>[a-zμ]+)?",
    re.IGNORECASE,
)
_HEIGHT_UNIT = re.compile(r"(z|heights?|values?)( units?)?")
_ANY_UNIT = re.compile(r"(all |length |coordinates? )?units?|coordinates")

Length = tuple[float, str | None]


@dataclass(frozen=True)
class Stated:
    x_step: float | None
    y_step: float | None
    # The whole grid's width and height, which Gwyddion gives in place of steps.
    extent: tuple[float, float] | None
    xy_unit: str | None
    unit: str | None
    columns: float | None
    rows: float | None
    no_data: float | None


def length_unit(text: str | None) -> str | None:
    unit = unit_named(text or "")
    return unit if unit in METRES_PER_UNIT else None


def unit_ratio(unit: str | None, other: str | None) -> float:
    """Turns a length in `unit` into `other`. An unnamed unit is taken to be the same."""
    return METRES_PER_UNIT[unit] / METRES_PER_UNIT[other] if unit and other else 1.0


def stated_in(lines: Iterable[str]) -> Stated:
    statements = [part for line in lines for part in _statements(plain_text(line[:300]))]
    found = dict(filter(None, map(_keyed_number, statements)))
    any_unit = _named_unit(statements, _ANY_UNIT)
    steps = (found.get(key) or found.get("step") for key in ("x_step", "y_step"))
    x_step, y_step, step_unit = _in_one_unit(*steps)
    width, height, extent_unit = _in_one_unit(found.get("width"), found.get("height"))
    has_extent = width and height and extent_unit and not (x_step or y_step)
    columns, rows, no_data = (found.get(key, (None,))[0] for key in ("columns", "rows", "no_data"))
    return Stated(
        x_step,
        y_step,
        (width, height) if has_extent and width and height else None,
        (extent_unit if has_extent else step_unit) or any_unit,
        _named_unit(statements, _HEIGHT_UNIT) or any_unit,
        columns,
        rows,
        no_data,
    )


def _statements(line: str) -> list[str]:
    """ "dx = 0.5 mm, dy = 1 mm" makes two, and so does "Spacing: 0.5 × 1 mm"."""
    if pair := _PAIR_OF_STEPS.search(line):
        x, x_unit, y, unit = (part or "" for part in pair.group("x", "x_unit", "y", "unit"))
        return [f"dx {x} {x_unit or unit}", f"dy {y} {unit or pair['lead'] or ''}"]
    line = re.sub(r"(?<=\d)\s+(?=[A-Za-z_]+\s*=)", "; ", line)
    return re.split(r"[,;\t]\s*(?=[A-Za-z][\w ()\[\]]{0,30}[:=])", line)


def _keyed_number(statement: str) -> tuple[str, Length] | None:
    if not (match := _NUMBER.search(statement)):
        return None
    heading = parse_heading(statement[: match.start()])
    name = " ".join(heading.words)
    key = next((key for key, pattern in KEYS.items() if re.fullmatch(pattern, name)), None)
    number = parse_number(match[0], decimal_comma="," in match[0])
    if key is None or number is None or (number <= 0 and key != "no_data"):
        return None
    after = re.split(r"[/,;\s]+", statement[match.end() :].strip(" ,;\t"))[0]
    return key, (number, length_unit(after) or length_unit(heading.unit))


def _named_unit(statements: list[str], name: re.Pattern[str]) -> str | None:
    for heading in map(parse_heading, statements):
        if name.fullmatch(" ".join(heading.words)) and (unit := length_unit(heading.unit)):
            return unit
    return None


def _in_one_unit(
    x: Length | None, y: Length | None
) -> tuple[float | None, float | None, str | None]:
    unit = (x and x[1]) or (y and y[1]) or None
    x_value, y_value = (length and length[0] * unit_ratio(length[1], unit) for length in (x, y))
    return x_value, y_value, unit
