"""A mapped column, and the parsing of its cells."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from workers.formats.cells import has_no_value, shown, shows_decimal_comma
from workers.formats.layout import Layout
from workers.texture.readings.findings import Findings
from workers.texture.readings.spec import ReadingsSettings

CELLS_JUDGED = 2000
MAX_MAGNITUDE = 1e12


@dataclass(frozen=True)
class Fault:
    """Stands in a parsed column for a cell that could not be read."""

    message: str


@dataclass(frozen=True)
class Source:
    """What every column of one section is read with."""

    layout: Layout
    settings: ReadingsSettings
    findings: Findings

    @property
    def place(self) -> str:
        return self.findings.place(self.layout.sheet)

    def layout_for(self, column: "Column") -> Layout:
        """A column may have its own decimal mark, as when GPS values are pasted in."""
        own = shows_decimal_comma(column.distinct[:CELLS_JUDGED])
        return self.layout if own is None else replace(self.layout, decimal_comma=own)

    def warn(self, row: int, code: str, message: str) -> None:
        self.findings.about_row(self.layout.sheet, row, code, message)


@dataclass(frozen=True)
class Column:
    name: str
    role: str
    cells: list[str]

    @cached_property
    def distinct(self) -> list[str]:
        return [cell for cell in dict.fromkeys(self.cells) if not has_no_value(cell)]

    def parsed(self, parse: Callable[[str], Any]) -> list[Any]:
        """Each distinct cell is parsed once. A ValueError's text completes "... the cell"."""
        values = {}
        for cell in self.distinct:
            try:
                values[cell] = _in_range(parse(cell))
            except ValueError as error:
                values[cell] = Fault(f"{shown(cell)} under {shown(self.name)} {error}.")
        return list(map(values.get, self.cells))


def _in_range(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_in_range, value))
    if isinstance(value, float) and abs(value) > MAX_MAGNITUDE:
        raise ValueError("is far too large")
    return value
