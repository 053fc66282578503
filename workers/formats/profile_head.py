"""The head of a laser profile: its table, and what the lines above the table state."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workers.contract import InputFile
from workers.formats.cells import parse_number
from workers.formats.dates import parse_dates
from workers.formats.headers import Heading, parse_heading, unit_named
from workers.formats.layout import Layout, fit, sniff_layout
from workers.geometry.units import METRES_PER_UNIT, mm_per
from workers.refusals import NeedsAnswer

CAPTIF_MARKER = "*****DATA*****"
CAPTIF_HEADER = ["Data Point No:", "Distance (mm)", "Depth (mm)"]
WHEEL_PATH_WORDS = {
    "left": {"left", "l", "lwp", "lwt", "lh", "links", "gauche", "vänster"},
    "right": {"right", "r", "rwp", "rwt", "rh", "rechts", "droite", "höger"},
    "centre": {"centre", "center", "middle", "mid", "c", "bwp", "cwp", "between", "mitte"},
}
_SPACING_LABEL = re.compile(
    r"((sample|sampling|point|distance|x) )?(spacing|interval|step|pitch)( size)?|dx|delta x"
)
_START_LABEL = "start (chainage|station)"
_AMOUNT = re.compile(r"([\d.,]+(?:[eE][+-]?\d+)?)\s*(.*)")


@dataclass(frozen=True)
class Statement:
    """A line such as "Wheel Path: Left"."""

    label: Heading
    value: str


@dataclass(frozen=True)
class ProfileHead:
    file: InputFile
    layout: Layout
    statements: list[Statement]
    is_captif: bool

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        """The first rows, with NaN for whatever is not a number."""
        comma = self.layout.decimal_comma
        rows = [[parse_number(cell, comma) for cell in row] for row in self.layout.sample]
        return np.array(rows, dtype=float)

    @cached_property
    def headings(self) -> list[Heading]:
        return [parse_heading(text) for text in self.layout.header or [""] * self.layout.width]

    def name_of(self, column: int) -> str:
        """The heading where it tells this column from the others, or else its number."""
        header = self.layout.header
        if header and header[column] and header.count(header[column]) == 1:
            return header[column]
        return str(column + 1)

    def stated(self, pattern: str | re.Pattern[str]) -> Statement | None:
        found = (s for s in self.statements if re.fullmatch(pattern, " ".join(s.label.words)))
        return next(found, None)

    def stated_text(self, pattern: str) -> str:
        statement = self.stated(pattern)
        return statement.value if statement else ""

    def stated_mm(self, pattern: str | re.Pattern[str]) -> float | None:
        """A length with its unit beside either the label or the number."""
        statement = self.stated(pattern)
        if not statement or not (amount := _AMOUNT.fullmatch(statement.value)):
            return None
        number = parse_number(amount[1], self.layout.decimal_comma)
        unit = unit_named(amount[2]) or statement.label.unit or ""
        if number is None or unit not in METRES_PER_UNIT:
            return None
        return number * mm_per(unit)

    @property
    def spacing_mm(self) -> float | None:
        return self.stated_mm(_SPACING_LABEL) or None

    @property
    def is_captif_heights(self) -> bool:
        """The one-column form, whose heights are in millimetres without saying so."""
        return bool(self.stated("profile name") and self.stated("sample spacing"))

    def facts(self) -> dict[str, Any]:
        start_mm = self._captif_start_mm() if self.is_captif else self.stated_mm(_START_LABEL)
        facts = {
            "road": self.stated_text("(road|route)( name)?"),
            "date": self._date(),
            "direction": self._direction(),
            "wheel_path": wheel_path_in(parse_heading(self.stated_text("wheel ?(path|track)"))),
            "start_station_m": None if start_mm is None else start_mm / 1000,
        }
        return {name: fact for name, fact in facts.items() if fact not in (None, "")}

    def _captif_start_mm(self) -> float | None:
        """Its position is a chainage only when it counts up from the road's own zero."""
        origins = (self.stated_text("ref station"), self.stated_text("start pos"))
        if self._direction() != "increasing" or any(
            parse_number(text or "0") != 0 for text in origins
        ):
            return None
        position_m = parse_number(self.stated_text("current pos"), self.layout.decimal_comma)
        return None if position_m is None else position_m * 1000

    def _direction(self) -> str | None:
        start = self.stated_text("direction").lower()[:3]
        return {"inc": "increasing", "dec": "decreasing"}.get(start)

    def _date(self) -> str | None:
        """A date that can be read two ways is left for a person to enter."""
        text = self.stated_text("((test|survey|measurement) )?date")
        try:
            date = parse_dates([text], "day_first" if self.is_captif else None)[text]
        except NeedsAnswer:
            return None
        return date.isoformat() if date else None


def read_head(file: InputFile, sheet: str | None = None) -> ProfileHead:
    layout = sniff_layout(file, sheet, ends_preamble=_ends_preamble)
    if header := _passed_over_header(layout):
        layout = sniff_layout(file, layout.sheet, header.__contains__, _ends_preamble)
    is_captif = any(CAPTIF_MARKER in row for row in layout.preamble)
    if is_captif and layout.header is None:
        layout = replace(layout, header=fit(CAPTIF_HEADER, layout.width))
    statements = [_statement_in(row) for row in layout.preamble]
    return ProfileHead(file, layout, [s for s in statements if s.value], is_captif)


def spot_facts(file: InputFile, layout: Layout) -> dict[str, Any]:
    """Where and when the title lines of a scan say that it was made."""
    statements = [each for each in map(_statement_in, layout.preamble) if each.value]
    head = ProfileHead(file, layout, statements, is_captif=False)
    station_mm = head.stated_mm("chainage|station")
    facts = head.facts() | {
        "point": head.stated_text("test point"),
        "lane": head.stated_text("lane"),
        "start_station_m": None if station_mm is None else station_mm / 1000,
    }
    return {name: fact for name, fact in facts.items() if fact not in (None, "")}


def wheel_path_in(heading: Heading) -> str | None:
    words = {*heading.words, heading.bracketed.lower()}
    return next((path for path, names in WHEEL_PATH_WORDS.items() if words & names), None)


def _passed_over_header(layout: Layout) -> list[str] | None:
    """A bad cell in the first row can make the header look like a title, and lose its units."""
    for row in [] if layout.header else layout.preamble:
        lengths = sum(parse_heading(cell).unit in METRES_PER_UNIT for cell in row)
        if len(row) == layout.width and lengths >= 2:
            return row
    return None


def _ends_preamble(row: list[str]) -> bool:
    return row[0] == CAPTIF_MARKER or row[0].lower().startswith("sample_spacing_mm:")


def _statement_in(row: list[str]) -> Statement:
    label, *rest = re.split(r"[:=\t]", "\t".join(row).lstrip("#\t "), maxsplit=1)
    return Statement(parse_heading(label), " ".join("".join(rest).lstrip(":=\t ").split()))
