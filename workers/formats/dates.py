"""Dates, read a column at a time so that one date can settle the order of day and month."""

import datetime as dt
import re
from collections.abc import Iterable
from typing import Literal

from dateutil import parser

from workers.formats.cells import plain_text, shown
from workers.refusals import NeedsAnswer

DateOrder = Literal["day_first", "month_first"]

_TIME = r"(?:[T\s,_].*)?"
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d{1,2})[-/.月] ?(\d{1,2})日?" + _TIME)
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)" + _TIME)
_YEAR_LAST = re.compile(r"(\d{1,2})([-/. ]) ?(\d{1,2})\2 ?(\d{4}|\d\d)" + _TIME)
_SERIAL = re.compile(r"([2-6]\d{4})([.,]\d+)?")
_SPREADSHEET_EPOCH = dt.date(1899, 12, 30)
YEARS = range(1950, 2100)


def parse_dates(
    cells: Iterable[str], order: DateOrder | None = None, where: str = "The file"
) -> dict[str, dt.date | None]:
    """Each distinct cell's date, or None where it is not one. Times of day are dropped."""
    texts = {cell: plain_text(cell) for cell in dict.fromkeys(cells)}
    order = order or _order_of(texts.values(), where)
    return {cell: _parse(text, order) for cell, text in texts.items()}


def _order_of(texts: Iterable[str], where: str) -> DateOrder:
    found = [match for text in texts if (match := _YEAR_LAST.fullmatch(text))]
    day_first = any(int(match[1]) > 12 >= int(match[3]) for match in found)
    month_first = any(int(match[3]) > 12 >= int(match[1]) for match in found)
    if day_first != month_first:
        return "day_first" if day_first else "month_first"
    doubtful = [
        match[0]
        for match in found
        # Nobody writes the month first with points.
        if int(match[1]) != int(match[3]) and (match[2] != "." or month_first)
    ]
    if not doubtful:
        return "day_first"
    raise NeedsAnswer(
        "ambiguous_date",
        f"{where} has dates such as {shown(doubtful[0])}, and does not show whether the day or "
        "the month comes first. Say which.",
        "date_order",
        ["day_first", "month_first"],
    )


def _parse(text: str, order: DateOrder) -> dt.date | None:
    try:
        date = _date_in(text, order)
    except (ValueError, OverflowError):
        return None
    return date if date and date.year in YEARS else None


def _date_in(text: str, order: DateOrder) -> dt.date | None:
    if match := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        return dt.date(*map(int, match.groups()))
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        year += 0 if year > 99 else 2000 if year < 70 else 1900
        return dt.date(year, *((second, first) if order == "day_first" else (first, second)))
    if match := _SERIAL.fullmatch(text):
        return _SPREADSHEET_EPOCH + dt.timedelta(days=int(match[1]))
    return _with_month_name(text) if len(text) < 60 and re.search("[A-Za-z]{3}", text) else None


def _with_month_name(text: str) -> dt.date | None:
    """dateutil fills in missing parts, so a whole date is one that no default changes."""
    first, second = (
        parser.parse(text, default=default, ignoretz=True, dayfirst=True).date()
        for default in (dt.datetime(2000, 1, 1), dt.datetime(2004, 3, 3))
    )
    return first if first == second else None
