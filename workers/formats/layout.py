"""Where a table's header and data are, found from the head of the file."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice, pairwise, takewhile, zip_longest

from workers.contract import InputFile
from workers.formats import text, workbooks
from workers.formats.cells import (
    has_no_value,
    is_remark_row,
    looks_numeric,
    parse_number,
    shows_decimal_comma,
)
from workers.formats.headers import unit_named
from workers.formats.text import NumberedRow
from workers.refusals import CannotRead

MAX_COLUMNS = 50_000
# Judging a row by its first cells keeps the sniff cheap on wide grids.
_JUDGED_COLUMNS = 64

# Says whether the caller knows a heading, which settles the header among title lines.
KnownHeading = Callable[[str], bool]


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
        return _sheet_layout(file, sheet, known)
    return max(sheet_layouts(file, known), key=lambda layout: min(_count_numbers(layout), 20))


def sheet_layouts(file: InputFile, known: KnownHeading | None = None) -> list[Layout]:
    """One for each sheet that holds data. A text file has one."""
    if not workbooks.is_workbook(file):
        return [sniff_layout(file, known=known)]
    layouts = []
    for sheet in workbooks.sheet_names(file):
        try:
            layouts.append(_sheet_layout(file, sheet, known))
        except CannotRead as refusal:
            if refusal.code != "no_rows":
                raise
    if not layouts:
        raise _no_rows(file)
    return layouts


def _sheet_layout(file: InputFile, sheet: str, known: KnownHeading | None) -> Layout:
    rows = list(islice(workbooks.sheet_rows(file, sheet), text.HEAD_LINES))
    return _layout_of(file, rows, known, "", "", sheet)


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
    top, start = _find_header([_judged(row) for row in cells], known)
    sample = [row for row in cells[start:] if not is_remark_row(row)] or cells[start:]
    if not sample:
        raise _no_rows(file)
    width = _usual_width(sample)
    header = _merge_header(cells[top:start], separator, width) if top < start else None
    width = max(width, filled_width(header or []))
    if width > MAX_COLUMNS:
        raise workbooks.too_large(file, f"{MAX_COLUMNS:,} columns")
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


def filled_width(cells: list[str]) -> int:
    return next((index for index in range(len(cells), 0, -1) if cells[index - 1]), 0)


def _usual_width(rows: list[list[str]]) -> int:
    """A trailing separator adds no column, and neither does one overlong row."""
    usual = Counter(map(len, rows)).most_common(1)[0][0]
    return min(usual, max(map(filled_width, rows)))


def _find_header(rows: list[list[str]], known: KnownHeading | None) -> tuple[int, int]:
    """Indexes of the header and of the first data row. They are equal with no header."""
    if not rows:
        return 0, 0
    top = _known_header(rows, known) if known else None
    if top is not None:
        return top, top + 1 + _continues_header(rows[top + 1 : top + 2], known)
    body = _body(rows)
    numeric, width = _number_columns(body), _usual_width(body)
    for index, row in enumerate(rows):
        if _is_data(row, numeric) and len(row) >= width and (0 in numeric or index == 0):
            return index, index
        start = index + 1 + _continues_header(rows[index + 1 : index + 2], None)
        below = [row for row in rows[start : start + 5] if not is_remark_row(row)]
        if _is_header(row, width) and (not below or not numeric or _opens_data(below, numeric)):
            return index, start
    return 0, 0


def _body(rows: list[list[str]]) -> list[list[str]]:
    """Rows that are surely data: the closing run of bare numbers, or else the later half."""
    later = [row for row in rows[len(rows) // 2 :][-30:] if not is_remark_row(row)] or rows
    numbers = list(takewhile(lambda row: all(map(_is_value, row)), reversed(later)))
    return numbers if len(numbers) > 1 else later


def _known_header(rows: list[list[str]], known: KnownHeading) -> int | None:
    """The first row of known headings that has data under it, or else the best such row."""
    scores = [
        sum(1 if known(cell) else -1 if cell[0].isdigit() else 0 for cell in row if cell)
        for row in rows[:60]
    ]
    for index, (score, below) in enumerate(pairwise(scores)):
        is_as_wide = filled_width(rows[index]) >= max(map(filled_width, rows[index:][:3]))
        is_all_known = score == sum(map(bool, rows[index]))
        is_header = is_all_known or (is_as_wide and not any(map(looks_numeric, rows[index])))
        if score > 1 and below < 0 and is_header:
            return _top_of_header(rows, index, known)
    best = max(range(len(scores)), key=lambda index: (scores[index], index))
    best = rows.index(rows[best])
    widest = max(sum(map(bool, row)) for row in rows[best:])
    if scores[best] > 0 and 2 * filled_width(rows[best]) >= widest:
        return _top_of_header(rows, best, known)
    return None


def _top_of_header(rows: list[list[str]], index: int, known: KnownHeading) -> int:
    """Sub-headings such as D1 to D4 leave gaps under the headings of the row above."""
    above = rows[index - 1] if index else []
    fills_gap = any(a and not b and known(a) for a, b in zip(above, rows[index], strict=False))
    is_table_wide = sum(map(bool, above)) > 1 and not any(map(looks_numeric, above))
    return index - (fills_gap and is_table_wide and _continues_header([rows[index]], known))


def _number_columns(rows: list[list[str]]) -> set[int]:
    columns = ([cell for cell in column if cell] for column in zip_longest(*rows, fillvalue=""))
    return {
        index
        for index, cells in enumerate(columns)
        if cells and 2 * sum(map(_is_value, cells)) >= len(cells)
    }


def _is_value(cell: str) -> bool:
    return looks_numeric(cell) or has_no_value(cell)


def _is_data(row: list[str], numeric: set[int]) -> bool:
    values = [_is_value(cell) for index, cell in enumerate(row) if cell and index in numeric]
    return 2 * sum(values) > len(values) or (0 in numeric and looks_numeric(row[0]))


def _opens_data(rows: list[list[str]], numeric: set[int]) -> bool:
    """A spoilt first number, such as "about 5", must be reported and not taken for a title."""
    is_spoilt = re.search(r"\d|^#", rows[0][0]) and any(map(looks_numeric, rows[0][1:]))
    return any(_is_data(row, numeric) for row in rows[: 2 if is_spoilt else 1])


def _is_header(row: list[str], width: int) -> bool:
    filled = [cell for cell in row if cell]
    if any(looks_numeric(cell) or re.search(r"[:=]\s*\S", cell) for cell in filled[:2]):
        return False
    return len(filled) > width / 2 and not any(map(looks_numeric, filled))


def _continues_header(below: list[list[str]], known: KnownHeading | None) -> bool:
    """A row of units, or of sub-headings such as 1, 2, 3, 4 under "Diameter"."""
    filled = [cell for row in below for cell in row if cell]
    if not filled:
        return False
    if known and not below[0][0] and "\t1\t2\t3\t" in "\t".join(["", *filled, ""]):
        return True
    if any(re.match(r"[+-]?\.?\d", cell) for cell in filled):
        return False
    if known and below[0][0] and not (unit_named(below[0][0]) or has_no_value(below[0][0])):
        # A first test with no reading, such as "S1, left", is no part of the header.
        return below[0][0][0] in "([" or all(map(unit_named, filled[1:] or [""]))
    hits = [bool(unit_named(cell) or cell[0] in "([" or (known and known(cell))) for cell in filled]
    return any(hits) and 3 * sum(hits) >= len(hits) - sum(map(has_no_value, filled))


def _merge_header(rows: list[list[str]], separator: str, width: int) -> list[str]:
    names = [re.sub(r"^[#/%]+ *(?=\w)", "", rows[0][0]), *rows[0][1:]]
    if separator == text.WHITESPACE and not names[0].strip("#/%"):
        del names[0]
    if separator == text.WHITESPACE and len(names) > width:
        names = _with_units_attached(names)
    if len(rows) == 1:
        return names
    merged, spanning = [], ""
    for name, below in zip_longest(names, rows[1], fillvalue=""):
        # A merged cell holds its text in its first column only.
        spanning = name or (spanning if below else "")
        below = "" if has_no_value(below) else below
        below = f"({below.strip('()[]')})" if unit_named(below) or "/" in below else below
        merged.append(f"{spanning} {below}".strip())
    return merged


def _with_units_attached(words: list[str]) -> list[str]:
    """Between spaces, "Distance mm Height mm" is two headings."""
    names = words[:1]
    for word in words[1:]:
        if unit_named(word):
            names[-1] += f" {word}"
        else:
            names.append(word)
    return names


def _has_decimal_comma(rows: list[list[str]], separator: str) -> bool:
    """Where no cell shows it, "1,234" has decimals unless commas separate or points appear."""
    cells = [cell for row in rows for cell in _judged(row)]
    if not any("," in cell for cell in cells):
        return False
    if (shown := shows_decimal_comma(cells)) is not None:
        return shown
    marks = {mark for cell in cells if looks_numeric(cell) for mark in ",." if mark in cell}
    return marks == {","} and separator not in (",", "")
