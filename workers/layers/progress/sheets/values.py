"""One cell of a paving record or a plan. A ValueError's words are for the user."""

import re
from dataclasses import dataclass

from workers.formats.cells import plain_text, shown
from workers.formats.headers import parse_heading, unit_named
from workers.formats.layout import Layout
from workers.geometry.stations import parse_station
from workers.geometry.units import METRES_PER_UNIT
from workers.layers.progress.evidence import Work

TONNES_PER_SHORT_TON = 0.90718474
_RANGE = re.compile(r"(?<=\S)\s*(?:\bto\b|[-~—至])\s*(?=\S)", re.IGNORECASE)
_WITH_UNIT = re.compile(r"(.*\d)\s*([^\d\s.,][^\d]*)")
_WORKS = {
    Work.REWORK: r"\bre-?\s?(work|la[iy]|pav|place|do)|repair|patch|mill.*(fill|[nr]lay)|返工",
    Work.REMOVED: r"remov|mill|plan(ed|ing)|taken? (up|off|out)|br(eak|oken) ?out|excavat|铣刨",
    Work.LAID: r"la[iy]|pav|plac|new|overlay|spread|normal|construct|surfac|摊铺",
}


@dataclass(frozen=True)
class Station:
    station_m: float
    # Which of the places that an equation gives this station, from 1. 0 is not said.
    rank: int
    # So that a site in US survey feet can take it in those.
    is_in_feet: bool


@dataclass(frozen=True)
class Column:
    heading: str
    layout: Layout
    is_us: bool

    def station(self, cell: str) -> Station:
        text, rank = _without_rank(plain_text(cell))
        unit = self._length_unit()
        if (number := self.layout.number(text)) is not None:
            return Station(number * METRES_PER_UNIT[unit], rank, unit == "ft")
        written = "ft" if unit in ("ft", "us_ft", "mi") else "m"
        station_m = parse_station(text, "us_ft" if unit == "us_ft" else written)
        return Station(station_m, rank, unit == "ft" and not text.endswith("m"))

    def width_m(self, cell: str) -> float:
        number, written = self._amount(cell, "width")
        unit = unit_named(written) if written else self._length_unit()
        if unit not in METRES_PER_UNIT:
            raise ValueError(f"The width {shown(cell)} is not in metres or feet.")
        return number * METRES_PER_UNIT[unit]

    def tonnes(self, cell: str) -> float:
        number, written = self._amount(cell, "tonnage")
        words = set(parse_heading(written or self.heading).words)
        if written and not words & {"t", "kg", "lb", "lbs", "ton", "tons", "tonne", "tonnes"}:
            raise ValueError(f"The tonnage {shown(cell)} is not in tonnes, tons, kg or lb.")
        if "kg" in words:
            return number / 1000
        if words & {"lb", "lbs"}:
            return number * TONNES_PER_SHORT_TON / 2000
        is_metric = bool(words & {"tonne", "tonnes", "metric"})
        is_short = bool(words & {"short", "us"}) or (self.is_us and not is_metric)
        return number * (TONNES_PER_SHORT_TON if is_short else 1)

    def _length_unit(self) -> str:
        heading = parse_heading(self.heading)
        unit = heading.unit or ("km" if heading.words[:1] == ("km",) else None)
        return unit if unit in METRES_PER_UNIT else "ft" if self.is_us else "m"

    def _amount(self, cell: str, name: str) -> tuple[float, str]:
        match = _WITH_UNIT.fullmatch(plain_text(cell)[:60])
        number = self.layout.number(match[1] if match else cell)
        if number is None:
            raise ValueError(f"The {name} {shown(cell)} is not a number.")
        return number, match[2] if match else ""


def ends_of(cell: str) -> list[str]:
    """From one column of ranges, such as "0+100 to 0+350"."""
    ends = _RANGE.split(plain_text(cell)[:100], maxsplit=1)
    if len(ends) != 2:
        raise ValueError(f"{shown(cell)} is not a range. Write it as 0+100 to 0+350.")
    return ends


def work_of(cell: str) -> Work:
    text = plain_text(cell[:100]).lower()
    found = (work for work, pattern in _WORKS.items() if re.search(pattern, text))
    if (work := next(found, None) if text else Work.LAID) is None:
        raise ValueError(f"The work {shown(cell)} is not known. Write laid, rework or removed.")
    return work


def _without_rank(text: str) -> tuple[str, int]:
    match = re.fullmatch(r"(.*?\d)\s*(?:#\s*(\d)|\(?(bk|back|ah|ahd|ahead)\)?)", text[:80], re.I)
    if match is None:
        return text, 0
    return match[1], int(match[2] or (1 if match[3].lower().startswith("b") else 2))
