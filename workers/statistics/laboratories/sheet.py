"""Laboratories' results from a table: one to a row, or levels or replicates side by side."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from workers.contract import InputFile, Notice
from workers.formats.cells import has_no_value, is_remark_row, plain_text, shown
from workers.formats.layout import Layout, fit, sniff_layout
from workers.formats.tables import data_rows
from workers.refusals import CannotRead
from workers.statistics.laboratories.columns import Columns, columns_of, role_of

LARGEST_VALUE = 1e100
MOST_RESULTS = 1_000_000
BLANKS_NAMED = 5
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


def without_underflow(number: float) -> float:
    """So small a value is an instrument's zero, and its square would be exactly that."""
    return number if abs(number) > 1 / LARGEST_VALUE else 0.0


def read_sheet(file: InputFile, value_column: str | None = None) -> Sheet:
    layout = sniff_layout(file, known=lambda heading: role_of(heading) is not None)
    reader = _Reader(file, layout, columns_of(file, layout, value_column))
    entries = reader.apart(list(reader.entries()))
    if not entries:
        raise CannotRead("no_rows", f"{file.name} holds no results. Check that it was filled in.")
    return Sheet(entries, reader.notices(), reader.columns.read_as(reader.header))


def _first_of(places: list[str]) -> str:
    more = len(places) - BLANKS_NAMED
    return "; ".join(places[:BLANKS_NAMED]) + (f"; and {more:,} more" * (more > 0))


class _Reader:
    def __init__(self, file: InputFile, layout: Layout, columns: Columns):
        self.file, self.layout, self.columns = file, layout, columns
        self.header = layout.header or [f"column {at + 1}" for at in range(layout.width)]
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
        for count, (row, cells) in enumerate(data_rows(self.file, self.layout)):
            if count * len(self.columns.values) > MOST_RESULTS:
                raise self._fault("too_large", row, f"it has over {MOST_RESULTS:,} results.")
            if any(cells[self.layout.width :]):
                cause = "it has more cells than the table has columns. Check its decimal mark."
                raise self._fault("bad_row", row, cause)
            cells = fit(cells, self.layout.width)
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
            raise self._fault("no_name", entry.row, cause)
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
            raise self._fault("no_name", row, cause)
        return self.above[column]

    def _number(self, row: int, cells: list[str], column: int) -> float | None:
        cell, number = cells[column], self.layout.number(cells[column].removesuffix("%"))
        if number is not None and abs(number) < LARGEST_VALUE:
            return without_underflow(number)
        if has_no_value(cell):
            return None
        if plain_text(cell)[:1] in "<>≤≥":
            cause = "is a limit, which cannot be averaged. Give the reading, or leave it blank."
            raise self._cell_fault("censored_value", row, cells, column, cause)
        cause = "is not a number. Correct it, or leave it blank if there is no result."
        raise self._cell_fault("not_a_number", row, cells, column, cause)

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
            Notice(code, f"{cause}, and were left out: {_first_of(places)}.")
            for code, cause, places in found
            if places
        ]

    def _cell_fault(
        self, code: str, row: int, cells: list[str], column: int, cause: str
    ) -> CannotRead:
        cell = f"{shown(cells[column])} under {shown(self.header[column])}"
        return self._fault(code, row, f"{cell} {cause}")

    def _fault(self, code: str, row: int, cause: str) -> CannotRead:
        return CannotRead(code, f"{self.file.name}, row {row}: {cause}")
