"""One cell of a table: blank, a number as people write it, or text."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

# What instruments, spreadsheets and people write where there is no value.
NO_VALUE = frozenset(
    {"", "-", "--", "---", "–", "—", "/", "na", "n/a", "n.a.", "#n/a", "null", "none", "nan"}
    | {"-nan", "inf", "+inf", "-inf", "infinity", "-infinity", "1.#qnan", "-1.#ind"}
)
PLAIN_NUMBER = re.compile(r"[+-]?(\d+(?:\.\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{groups} '’]\d{{3}})+({re.escape(mark)}\d*)?")
    for mark, groups in ((".", ","), (",", "."))
}
_SPREADSHEET_ERROR = re.compile(r"#N/A|#[A-Z/0]+[!?]")
_SUMMARY = re.compile(
    r"((grand|overall|section|site|lot|sub)[ -]?)?"
    r"(totals?|sum|means?|averages?|avg|median|min(imum)?|max(imum)?|count|s\.?d|cov"
    r"|st(andar)?d\.? ?dev(iation)?|平均值?|合计)"
    r"( (of|for) \D*| (values?|mtd|mpd|bpn(20)?|ptv|depth|result))?( ?\(.*\))? ?[.:=]?",
    re.IGNORECASE,
)


def plain_text(cell: str) -> str:
    """Folds full-width signs, hard spaces and the typographic minus."""
    if cell.isascii():
        return cell.strip()
    return unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-").strip()


def has_no_value(cell: str) -> bool:
    return cell.strip().lower() in NO_VALUE


def parse_number(cell: str, decimal_comma: bool = False) -> float | None:
    """The finite number in `cell`, or None."""
    # Most cells are bare digits with at most a point.
    if not decimal_comma and len(cell) < 30 and cell.replace(".", "", 1).isdecimal():
        return float(cell)
    text = plain_text(cell)
    if _GROUPED["," if decimal_comma else "."].fullmatch(text):
        text = re.sub(r"[. '’]" if decimal_comma else r"[, '’]", "", text)
    if decimal_comma:
        text = text.replace(",", ".")
    if not PLAIN_NUMBER.fullmatch(text):
        return None
    number = float(text)
    return number if math.isfinite(number) else None


def looks_numeric(cell: str) -> bool:
    """For use before the decimal mark is known. NaN counts, being an instrument's number."""
    if parse_number(cell) is not None or parse_number(cell, decimal_comma=True) is not None:
        return True
    return cell.strip().lower() == "nan"


def shows_decimal_comma(cells: Iterable[str]) -> bool | None:
    """By the cells that can be read only one way. None if there are none, as with "1,234"."""
    votes = Counter(_decimal_mark(cell) for cell in cells if "," in cell or "." in cell)
    return votes[","] >= votes["."] if votes[","] or votes["."] else None


def _decimal_mark(cell: str) -> str | None:
    with_point, with_comma = parse_number(cell), parse_number(cell, decimal_comma=True)
    if with_point is None:
        return None if with_comma is None else ","
    return "." if with_comma in (None, with_point) else None


def without_grouping_points(cell: str) -> str:
    return cell.replace(".", "") if _GROUPED[","].fullmatch(cell) else cell


def is_remark_row(cells: list[str]) -> bool:
    """A `#` comment, a ruled line, or a footer such as "Mean": none of them is data."""
    first = cells[0] or next(filter(None, cells), "")
    if first[:1].isdigit():
        return False
    if first[:1] == "#" and not _SPREADSHEET_ERROR.fullmatch(first):
        return first[1:2] in ("", " ", "#") or not any(cells[1:])
    if first[:3] in ("---", "===", "___"):
        return not "".join(cells).strip("-=_+")
    return _SUMMARY.fullmatch(first) is not None


def shown(cell: str) -> str:
    """A cell quoted for a message."""
    return f'"{cell[:40]}…"' if len(cell) > 40 else f'"{cell}"'


def filled_width(cells: list[str]) -> int:
    return next((index for index in range(len(cells), 0, -1) if cells[index - 1]), 0)


def usual_width(rows: list[list[str]]) -> int:
    """A trailing separator adds no column, and neither does one overlong row."""
    usual = Counter(map(len, rows)).most_common(1)[0][0]
    return min(usual, max(map(filled_width, rows)))
