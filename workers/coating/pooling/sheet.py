"""A laboratory's past results, from CSV or a workbook. A bad row is named and left out."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache
from itertools import islice
from typing import Any

from workers.coating.pooling import entries
from workers.coating.pooling.columns import Columns, find_columns, hours_in, role_of
from workers.coating.pooling.entries import Conventions, Entry, Findings, spelling, tidy
from workers.contract import InputFile, Progress, ignore_progress
from workers.formats.cells import has_no_value, is_remark_row, shown
from workers.formats.csv_output import FORMULA_STARTS
from workers.formats.faults import too_large
from workers.formats.layout import Layout, sheet_layouts
from workers.formats.tables import data_rows
from workers.refusals import CannotRead

METHODS = {
    **dict.fromkeys(("visual", "visually", "byeye", "eye", "operator"), "visual"),
    **dict.fromkeys(("photo", "fromphoto", "image", "imageanalysis", "digital"), "photo"),
}
# A column that never passes this is more likely to hold fractions than percentages.
FRACTIONS = {"coverage_pct": 1, "stripped_pct": 1, "additive_pct": 0.02}
_TIME = re.compile(r"(.*?)\s*([A-Za-z]*)")
_YEAR = re.compile(r"(?<!\d)(19\d\d|20\d\d)(?:[01]\d[0-3]\d)?(?!\d)")


class _BadCell(ValueError):
    """Completes a sentence that starts with the column and the cell."""


def read_sheet(
    file: InputFile, conventions: Conventions, procedure: str = "", tick: Progress = ignore_progress
) -> Findings:
    """`procedure` is for rows that name none."""
    findings = Findings()
    layout = _results_layout(file, findings)
    reader = _Reader(layout, find_columns(file, layout.header or []), conventions, procedure)
    if not (procedure or "procedure" in reader.columns.indexes):
        message = f"{file.name} has no Procedure column. Add one, or choose the procedure here."
        raise CannotRead("no_procedure", message)
    _refuse_fractions(file, layout, reader.columns)
    # Counted first, since a row takes far longer to check than to pass over.
    if next(islice(data_rows(file, layout), entries.MOST_RECORDS, None), None):
        raise too_large(file, f"{entries.MOST_RECORDS:,} rows")
    for count, (number, cells) in enumerate(data_rows(file, layout)):
        tick(count / (count + 50_000))
        if not is_remark_row(cells) and cells != layout.header:
            reader.add(findings, number, cells)
    findings.notes += reader.notes()
    return findings


def _results_layout(file: InputFile, findings: Findings) -> Layout:
    layouts = sheet_layouts(file, lambda heading: role_of(heading) is not None)
    best = max(layouts, key=lambda it: len(set(map(role_of, it.header or [])) - {None}))
    if len(layouts) > 1:
        findings.notes.append(f"Only the sheet “{best.sheet}” was read.")
    return best


def _refuse_fractions(file: InputFile, layout: Layout, columns: Columns) -> None:
    """A spreadsheet keeps a cell that shows 85% as 0.85. RoadQA's own exports never do."""
    ids = columns.indexes.get("record")
    if ids is not None and re.fullmatch(entries.RECORD_ID, layout.sample[0][ids]):
        return
    for role, most in FRACTIONS.items():
        if role in columns.indexes:
            cells = (row[columns.indexes[role]] for row in layout.sample if not is_remark_row(row))
            numbers = [number for number in map(layout.number, cells) if number]
            if numbers and max(numbers) <= most and (role != "stripped_pct" or min(numbers) < 1):
                raise CannotRead(
                    "fractions",
                    f"{columns.heading(role)} in {file.name} is at most {max(numbers):g}, which "
                    f"may mean {100 * max(numbers):g} %. Write plain numbers, as 85 for 85 %, or "
                    "save it as CSV with the % sign in each cell.",
                )


class _Reader:
    def __init__(self, layout: Layout, columns: Columns, conventions: Conventions, procedure: str):
        self.layout, self.columns, self.conventions = layout, columns, conventions
        self.procedure = procedure
        self.repeats: Counter[str] = Counter()
        parsers: dict[str, Callable[[str], Any]] = {
            **dict.fromkeys(("additive_pct", "coverage_pct", "stripped_pct"), self._percentage),
            **dict.fromkeys(("year", "date"), _year),
            **{"conditioning_h": self._hours, "method": _method, "basis": _basis},
            **{"scale": self._scale, "grade": self._rating, "additive": _additive},
        }
        # Tables repeat their cells, so each is parsed once.
        self.parsers = [
            (role, index, cache(_or_nothing(parsers.get(role, _name))))
            for role, index in columns.indexes.items()
        ]
        self.spelling = cache(spelling)
        self.usual: dict[str, Any] = {"method": "visual", "basis": "measured"}
        if (stated_h := columns.stated_h) is not None:
            self.usual["conditioning_h"] = min(stated_h, entries.LONGEST_H)

    def add(self, findings: Findings, number: int, cells: list[str]) -> None:
        try:
            given = self._parsed(cells)
            entry = self._entry(given)
        except _BadCell as fault:
            findings.add_fault(number, str(fault))
        else:
            findings.entries[entry.record or self._key(entry, given)] = entry

    def notes(self) -> list[str]:
        notes = []
        if unused := self.columns.unused:
            notes.append(f"These columns are not read or shared: {', '.join(unused[:20])}.")
        if "method" not in self.columns.indexes:
            notes.append("There is no Method column, so these count as judged by eye.")
        return notes

    def _parsed(self, cells: list[str]) -> dict[str, Any]:
        if any(cells[self.layout.width :]):
            raise _BadCell("It has more cells than there are headings. Look for a stray comma.")
        given = {}
        for role, index, parse in self.parsers:
            cell = cells[index] if index < len(cells) else ""
            try:
                if (value := parse(cell)) is not None:
                    given[role] = value
            except _BadCell as fault:
                raise _BadCell(f"{self.columns.heading(role)} is {shown(cell)}. {fault}") from None
        return given

    def _entry(self, given: dict[str, Any]) -> Entry:
        named = given.setdefault("procedure", self.procedure)
        for role in ("aggregate", "binder", "procedure"):
            if not given.get(role):
                raise _BadCell(f"{self.columns.heading(role)} is empty. Fill it in.")
        if given.get("additive_pct") and "additive" not in given:
            raise _BadCell("It has a dose but no additive. Name the additive.")
        procedure, usual = self.conventions.procedures.get(self.spelling(named), (named, "percent"))
        scale = given.get("scale", usual)
        fields = self.usual | {"year": given.get("date")} | given
        fields |= {"procedure": procedure, "scale": scale} | self._result(given, scale)
        if not re.fullmatch(entries.RECORD_ID, given.get("record", "")):
            fields |= {"record": "", "laboratory": ""}
        if "additive" not in given or given.get("additive_pct") == 0:
            fields |= {"additive": "", "additive_pct": None}
        return Entry(**fields)

    def _result(self, given: Mapping[str, Any], scale: str) -> dict[str, float | None]:
        coverage_pct, grades = given.get("coverage_pct"), self.conventions.grades[scale]
        if coverage_pct is None and "stripped_pct" in given:
            coverage_pct = 100 - given["stripped_pct"]
        grade = grades.get(given.get("grade", ""))
        if "grade" in given and grade is None and (grades or coverage_pct is None):
            remedy = f"Use one of: {', '.join(grades)}." if grades else "Name it in a Scale column."
            rating = f"{self.columns.heading('grade')} is {shown(given['grade'])}"
            raise _BadCell(f"{rating}, which is not on this procedure's scale. {remedy}")
        if coverage_pct is None and grade is None:
            raise _BadCell("It has no result. Give its coverage or its grade.")
        return {"coverage_pct": coverage_pct, "grade": grade}

    def _key(self, entry: Entry, given: Mapping[str, Any]) -> str:
        """Replicates may agree in everything, so the second of two such rows is no repeat."""
        content = repr([*vars(entry).values(), given.get("sample"), given.get("bottle")]).casefold()
        digest = hashlib.sha256(content.encode()).hexdigest()[:32]
        self.repeats[digest] += 1
        return f"{digest}-{self.repeats[digest]}"

    def _percentage(self, cell: str) -> float:
        value = self.layout.number(cell.removesuffix("%").strip())
        if value is None or not 0 <= value <= 100:
            raise _BadCell("Give one number from 0 to 100.")
        return value

    def _hours(self, cell: str) -> float:
        parts = _TIME.fullmatch(cell[:40])
        number, unit = parts.groups() if parts else ("", "")
        value, hours = self.layout.number(number), hours_in(unit) if unit else self.columns.hours
        if value is not None and hours is None:
            raise _BadCell("Give its unit, h or min, there or in the heading.")
        if value is None or hours is None or not 0 <= value * hours <= entries.LONGEST_H:
            raise _BadCell("Give a time such as 24 h or 10 min.")
        return value * hours

    def _rating(self, cell: str) -> str:
        number = self.layout.number(cell)
        return tidy(cell).lower().replace("5%", "5 %") if number is None else f"{number:g}"

    def _scale(self, cell: str) -> str:
        if (scale := self.conventions.scales.get(spelling(cell))) is None:
            raise _BadCell(f"Use one of: {', '.join(self.conventions.grades)}.")
        return scale


def _or_nothing(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    return lambda cell: None if has_no_value(cell) else parse(cell.strip())


def _name(cell: str) -> str | None:
    if len(name := tidy(cell)) > entries.LONGEST_NAME:
        raise _BadCell(f"Shorten it to {entries.LONGEST_NAME} letters.")
    # An export guards such text with an apostrophe.
    return (name.removeprefix("'") if name[1:].startswith(FORMULA_STARTS) else name) or None


def _additive(cell: str) -> str | None:
    return _name(cell) if entries.names_an_additive(cell) else None


def _year(cell: str) -> int:
    """Only the year is shared, so the order of day and month does not matter."""
    if not (found := _YEAR.search(cell)):
        raise _BadCell("Give the year in four digits.")
    return int(found[1])


def _method(cell: str) -> str:
    if spelling(cell) not in METHODS:
        raise _BadCell("Write visual or photo. A standard belongs under Procedure.")
    return METHODS[spelling(cell)]


def _basis(cell: str) -> str:
    if cell.lower() not in ("measured", "validated"):
        raise _BadCell("Only measured and validated results can be pooled.")
    return cell.lower()
