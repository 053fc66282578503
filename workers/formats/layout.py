"""Where a table's header and data are, found from the head of the file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from workers.contract import InputFile
from workers.formats import text, workbooks
from workers.formats.cells import (
    filled_width,
    is_remark_row,
    looks_numeric,
    parse_number,
    shows_decimal_comma,
    usual_width,
)
from workers.formats.faults import too_large
from workers.formats.header_rows import KnownHeading, find_header, merge_header
from workers.formats.text import NumberedRow
from workers.refusals import CannotRead

MAX_COLUMNS = 50_000
PREVIEW_ROWS = 8
# Judging a row by its first cells keeps the sniff cheap on wide grids.
_JUDGED_COLUMNS = 64


@dataclass(frozen=True)
class Layout:
    """`header` is None if there is none. A units row is folded into it, as "Depth (mm)"."""

    preamble: list[list[str]]
    header: list[str] | None
    width: int
    first_row: int
    # The first data rows, each `width` cells long.
    sample: list[list[str]]
    decimal_comma: bool
    separator: str
    encoding: str
    # None for a text file.
    sheet: str | None
    # How many cells the header line itself has.
    named_width: int = 0

    def preview(self, most_columns: int | None = None) -> list[list[str]]:
        """The first rows, for a person to know the file by."""
        return [[cell[:200] for cell in row[:most_columns]] for row in self.sample[:PREVIEW_ROWS]]

    def number(self, cell: str) -> float | None:
        # A workbook's own numbers have points, even beside text that has commas.
        return parse_number(cell, self.decimal_comma and (self.sheet is None or "," in cell))


def sniff_layout(
    file: InputFile,
    sheet: str | None = None,
    known: KnownHeading | None = None,
    ends_preamble: Callable[[list[str]], bool] = lambda row: False,
) -> Layout:
    """Of a workbook's sheets, the default is the first with numbers under a header.

    `ends_preamble` is for an instrument's text file, in which a fixed line comes before the table.
    """
    if not workbooks.is_workbook(file):
        lines, encoding = text.read_head(file)
        separator = text.find_separator(file, lines)
        rows = list(text.split_rows(file, lines, separator))
        top = next((index for index, (_, row) in enumerate(rows, 1) if ends_preamble(row)), 0)
        layout = _layout_of(file, rows[top:], known, separator, encoding, None)
        return replace(layout, preamble=[row for _, row in rows[:top]] + layout.preamble)
    if sheet is not None:
        return _sheet_layout(file, sheet, workbooks.sheet_rows(file, sheet), known)
    return max(sheet_layouts(file, known), key=lambda layout: min(_count_numbers(layout), 20))


def sheet_layouts(file: InputFile, known: KnownHeading | None = None) -> list[Layout]:
    """One for each sheet that holds data. A text file has one."""
    if not workbooks.is_workbook(file):
        return [sniff_layout(file, known=known)]
    book, layouts = workbooks.open_workbook(file), []
    for sheet in book.visible_sheets:
        try:
            layouts.append(_sheet_layout(file, sheet, book.rows(sheet), known))
        except CannotRead as refusal:
            if refusal.code != "no_rows":
                raise
    if not layouts:
        raise _no_rows(file)
    return layouts


def _sheet_layout(
    file: InputFile, sheet: str, rows: Iterator[NumberedRow], known: KnownHeading | None
) -> Layout:
    return _layout_of(file, list(islice(rows, text.HEAD_LINES)), known, "", "", sheet)


def _count_numbers(layout: Layout) -> int:
    return sum(looks_numeric(cell) for cells in layout.sample[:20] for cell in cells[:20])


def _no_rows(file: InputFile) -> CannotRead:
    return CannotRead(
        "no_rows", f"{file.name} has no rows of data. Check that it was saved or copied in full."
    )


def _layout_of(
    file: InputFile,
    rows: list[NumberedRow],
    known: KnownHeading | None,
    separator: str,
    encoding: str,
    sheet: str | None,
) -> Layout:
    cells = [row for _, row in rows]
    top, start = find_header([_judged(row) for row in cells], known)
    sample = [row for row in cells[start:] if not is_remark_row(row)] or cells[start:]
    if not sample:
        raise _no_rows(file)
    width = usual_width(sample)
    header = merge_header(cells[top:start], separator, width) if top < start else None
    width = max(width, filled_width(header or []))
    if width > MAX_COLUMNS:
        raise too_large(file, f"{MAX_COLUMNS:,} columns")
    return Layout(
        preamble=[row[: filled_width(row)] for row in cells[:top]],
        header=header and fit(header, width),
        width=width,
        first_row=rows[start][0],
        sample=[fit(row, width) for row in sample],
        decimal_comma=_has_decimal_comma(sample, separator),
        separator=separator,
        encoding=encoding,
        sheet=sheet,
        named_width=min(len(header or ()), width),
    )


def _judged(row: list[str]) -> list[str]:
    """A scan of a round core starts its rows with more blanks than are judged."""
    return (row if any(row[:_JUDGED_COLUMNS]) else list(filter(None, row)))[:_JUDGED_COLUMNS]


def fit(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


def _has_decimal_comma(rows: list[list[str]], separator: str) -> bool:
    """Where no cell shows it, "1,234" has decimals unless commas separate or points appear."""
    cells = [cell for row in rows for cell in _judged(row)]
    if not any("," in cell for cell in cells):
        return False
    if (shown := shows_decimal_comma(cells)) is not None:
        return shown
    marks = {mark for cell in cells if looks_numeric(cell) for mark in ",." if mark in cell}
    return marks == {","} and separator not in (",", "")
