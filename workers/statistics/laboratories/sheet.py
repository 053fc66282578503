"""Laboratories' results from a table: one to a row, or levels or replicates side by side."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from workers.contract import InputFile, Notice
from workers.formats.cells import has_no_value, is_remark_row, plain_text, shown
from workers.formats.layout import Layout, sniff_layout
from workers.refusals import CannotRead
from workers.statistics.laboratories.columns import Columns, columns_of, role_of
from workers.statistics.result_tables import (
    MOST_RESULTS,
    NOT_A_NUMBER,
    even_rows,
    first_few,
    headings_of,
    result_in,
    row_fault,
    too_many_results,
)

ONLY_LEVEL = "1"
YES = {"1", "1.0", "yes", "y", "true", "x", "excluded"}
NO = {"0", "0.0", "no", "n", "false"}
_FOOTER = re.compile(
    r"(robust|consensus|general|assigned|reference|target) "
    r"(mean|average|value|sd|standard deviation)\b.*|consensus|assigned",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Entry:
    row: int
    lab: str
    level: str
    value: float
    is_excluded: bool
    expanded_uncertainty: float | None
    coverage_factor: float | None


@dataclass
class Sheet:
    entries: list[Entry]
    notices: list[Notice]
    # Which columns were taken for what.
    read_as: dict[str, str]

    def by_level(self) -> dict[str, dict[str, list[Entry]]]:
        levels: dict[str, dict[str, list[Entry]]] = {}
        for entry in self.entries:
            levels.setdefault(entry.level, {}).setdefault(entry.lab, []).append(entry)
        return levels


def read_sheet(file: InputFile, value_column: str | None = None) -> Sheet:
    layout = sniff_layout(file, known=lambda heading: role_of(heading) is not None)
    reader = _Reader(file, layout, columns_of(file, layout, value_column))
    entries = reader.apart(list(reader.entries()))
    if not entries:
        raise CannotRead("no_rows", f"{file.name} holds no results. Check that it was filled in.")
    return Sheet(entries, reader.notices(), reader.columns.read_as(reader.header))


class _Reader:
    def __init__(self, file: InputFile, layout: Layout, columns: Columns):
        self.file, self.layout, self.columns = file, layout, columns
        self.header = headings_of(layout)
        self.blanks: list[str] = []
        # Summaries among the results, which might be a laboratory that is called "SD".
        self.passed_over: list[str] = []
        self.unfilled = {at for at in columns.levels if not any(row[at] for row in layout.sample)}
        # "Lab A" and "lab a " are one laboratory, under its first spelling.
        self.spellings: dict[tuple[int, str], str] = {}
        self.above: dict[int, str] = {}
        self.conditions: dict[int, list[str]] = {}

    def entries(self) -> Iterator[Entry]:
        passed: list[str] = []
        for count, (row, cells) in enumerate(even_rows(self.file, self.layout)):
            if count * len(self.columns.values) > MOST_RESULTS:
                raise too_many_results(self.file, row)
            name = cells[self.columns.lab].strip()
            if is_remark_row(cells) or is_remark_row([name]) or _FOOTER.fullmatch(name):
                passed += [f"row {row}, {shown(name)}"] * name[:1].isalpha()
            elif cells != self.layout.header:
                self.passed_over += passed
                passed = []
                yield from self._entries_in(row, cells)

    def apart(self, entries: list[Entry]) -> list[Entry]:
        """A level is split by each condition that varies in it, such as the reading time."""
        for place, column in enumerate(self.columns.conditions):
            seen: dict[str, set[str]] = {}
            for entry in entries:
                seen.setdefault(entry.level, set()).add(self.conditions[entry.row][place])
            entries = [
                self._under(entry, column, place) if len(seen[entry.level]) > 1 else entry
                for entry in entries
            ]
        return entries

    def _under(self, entry: Entry, column: int, place: int) -> Entry:
        if not (condition := self.conditions[entry.row][place]):
            cause = f"the cell under {shown(self.header[column])} is empty. Fill it in."
            raise row_fault(self.file, "no_name", entry.row, cause)
        level = "" if entry.level == ONLY_LEVEL and not self.columns.levels else f"{entry.level}, "
        return replace(entry, level=f"{level}{self.header[column]}: {condition}")

    def _entries_in(self, row: int, cells: list[str]) -> Iterator[Entry]:
        columns = self.columns
        lab = self._name(row, cells, columns.lab)
        level = " ".join(self._name(row, cells, it, it in self.unfilled) for it in columns.levels)
        if columns.conditions:
            self.conditions[row] = [self._name(row, cells, it, True) for it in columns.conditions]
        is_excluded = self._is_excluded(row, cells)
        uncertainty = self._positive(row, cells, columns.uncertainty)
        factor = self._positive(row, cells, columns.coverage_factor)
        if columns.is_standard_uncertainty and uncertainty is not None:
            uncertainty, factor = 2 * uncertainty, 2
        for column, own_level in columns.values.items():
            if (value := self._number(row, cells, column)) is None:
                self.blanks.append(f"row {row} under {shown(self.header[column])}")
            else:
                its_level = f"{level} {own_level}".strip() or ONLY_LEVEL
                yield Entry(row, lab, its_level, value, is_excluded, uncertainty, factor)

    def _name(self, row: int, cells: list[str], column: int, is_optional: bool = False) -> str:
        """A blank one repeats the name above, as merged cells are saved."""
        if name := " ".join(plain_text(cells[column]).split()):
            self.above[column] = self.spellings.setdefault((column, name.casefold()), name)
        elif is_optional:
            return self.above.get(column, "")
        elif column not in self.above or not self.columns.repeats_names:
            cause = f"the cell under {shown(self.header[column])} is empty. Fill it in."
            raise row_fault(self.file, "no_name", row, cause)
        return self.above[column]

    def _number(self, row: int, cells: list[str], column: int) -> float | None:
        cell = cells[column]
        if (number := result_in(self.layout, cell)) is not None:
            return number
        if has_no_value(cell):
            return None
        if plain_text(cell)[:1] in "<>≤≥":
            cause = "is a limit, which cannot be averaged. Give the reading, or leave it blank."
            raise self._cell_fault("censored_value", row, cells, column, cause)
        raise self._cell_fault("not_a_number", row, cells, column, NOT_A_NUMBER)

    def _positive(self, row: int, cells: list[str], column: int | None) -> float | None:
        if column is None or (number := self._number(row, cells, column)) is None:
            return None
        if number <= 0:
            cause = "must be above 0. Correct it, or leave it blank."
            raise self._cell_fault("bad_uncertainty", row, cells, column, cause)
        return number

    def _is_excluded(self, row: int, cells: list[str]) -> bool:
        column = self.columns.excluded
        if column is None or has_no_value(cells[column]):
            return False
        if (said := cells[column].strip().lower()) not in YES | NO:
            raise self._cell_fault("bad_row", row, cells, column, "must be yes or no.")
        return said in YES

    def notices(self) -> list[Notice]:
        found = (
            ("missing_values", "These cells are empty", self.blanks),
            ("summary_rows", "These look like summaries, not laboratories", self.passed_over),
        )
        return [
            Notice(code, f"{cause}, and were left out: {first_few(places, '; ', '; ')}.")
            for code, cause, places in found
            if places
        ]

    def _cell_fault(
        self, code: str, row: int, cells: list[str], column: int, cause: str
    ) -> CannotRead:
        cell = f"{shown(cells[column])} under {shown(self.header[column])}"
        return row_fault(self.file, code, row, f"{cell} {cause}")
