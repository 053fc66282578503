"""Which of a table's first rows are its header, and the headings that they make."""

import re
from collections.abc import Callable
from itertools import pairwise, takewhile, zip_longest

from workers.formats import text
from workers.formats.cells import (
    filled_width,
    has_no_value,
    is_remark_row,
    looks_numeric,
    usual_width,
)
from workers.formats.headers import unit_named

# Says whether the caller knows a heading, which settles the header among title lines.
KnownHeading = Callable[[str], bool]


def find_header(rows: list[list[str]], known: KnownHeading | None) -> tuple[int, int]:
    """Indexes of the header and of the first data row. They are equal with no header."""
    if not rows:
        return 0, 0
    top = _known_header(rows, known) if known else None
    if top is not None:
        return top, top + 1 + _continues_header(rows[top + 1 : top + 2], known)
    body = _body(rows)
    numeric, width = _number_columns(body), usual_width(body)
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


def merge_header(rows: list[list[str]], separator: str, width: int) -> list[str]:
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
