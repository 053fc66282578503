import datetime as dt

import pytest

from workers.formats.cells import is_remark_row, parse_number
from workers.formats.dates import parse_dates
from workers.formats.headers import parse_heading
from workers.refusals import NeedsAnswer


@pytest.mark.parametrize(
    ("cell", "decimal_comma", "number"),
    [
        ("1,234.5", False, 1234.5),
        ("1.234,5", True, 1234.5),
        ("1\u00a0234,5", True, 1234.5),
        ("−1e-3", False, -0.001),
        ("１２", False, 12),
        ("1,5", False, None),
        ("1_000", False, None),
        ("1e999", False, None),
        ("nan", False, None),
    ],
)
def test_numbers(cell, decimal_comma, number):
    assert parse_number(cell, decimal_comma) == number


@pytest.mark.parametrize(
    ("text", "words", "unit"),
    [
        ("Depth (mm)", ("depth",), "mm"),
        ("Distance_m", ("distance",), "m"),
        ("z [µm]", ("z",), "um"),
        ("HeightMM", ("height",), "mm"),
        ("Distance in metres", ("distance",), "m"),
        ("Volume (cm³)", ("volume",), "ml"),
        ("Temp °F", ("temp",), "f"),
        ("m", ("m",), None),
    ],
)
def test_headings(text, words, unit):
    heading = parse_heading(text)
    assert (heading.words, heading.unit) == (words, unit)


def test_footers_are_told_from_names_that_begin_alike():
    assert all(is_remark_row(["", label, "1"]) for label in ("Mean", "AVERAGE MTD:", "Std dev"))
    assert not any(is_remark_row([name, "1"]) for name in ("Mean Street", "Max Road", "#1", "SD1"))


@pytest.mark.parametrize(
    "cell",
    [
        *("2025-04-23", "2025/4/23 14:30", "20250423", "23/04/2025", "4/23/25", "23.04.2025"),
        *("23-Apr-25", "April 23, 2025", "2025年4月23日", "45770", "2025-04-23T23:30:00+10:00"),
    ],
)
def test_date_spellings(cell):
    assert parse_dates([cell]) == {cell: dt.date(2025, 4, 23)}


@pytest.mark.parametrize("cell", ["31/02/2025", "April 2025", "soon", "12", "0025-01-01"])
def test_what_is_not_a_date(cell):
    assert parse_dates([cell]) == {cell: None}


def test_one_date_settles_the_order_for_its_column():
    assert parse_dates(["03/04/2025", "13/04/2025"])["03/04/2025"] == dt.date(2025, 4, 3)
    assert parse_dates(["03/04/2025", "04/13/2025"])["03/04/2025"] == dt.date(2025, 3, 4)


def test_an_open_order_is_asked_for():
    with pytest.raises(NeedsAnswer) as caught:
        parse_dates(["03/04/2025", "05/04/2025"])
    assert caught.value.setting == "date_order"
    assert parse_dates(["03/04/2025"], "month_first")["03/04/2025"] == dt.date(2025, 3, 4)
