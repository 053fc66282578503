import datetime as dt

import pytest
import xlsxwriter

from workers.contract import InputFile
from workers.layers.progress.sheets.spec import PAVING, PLAN
from workers.layers.progress.sheets.values import work_of
from workers.methods import recognise
from workers.refusals import Refusal

SAME_DAY = [
    "Date,Layer,Lane,From,To,Width,Tonnes\n2025-03-13,Base,R1,1+200,1+450.5,3.5,385.2",
    "Paving diary\n\nDate laid;Course;Lane;Ch. from;Ch. to;Width (m);Weight (kg)\n"
    "13.03.2025;Base;R1;K1+200;K1+450,5;3,5;385200\nTotal;;;;;;385200",
    "Date: 13 March 2025\nLayer,Lane,From (km),To (km),Width (mm),Qty (t)\n"
    "Base,R1,1.2,1.4505,3500,385.2",
    "Date,Layer,Lane,Chainage,Width,Tonnage\n3/13/25,Base,R1,1+200 - 1+450.5,3.5 m,385.2 t",
    "Date,Start,End,Layer,Lane,Start ch,End ch,Layer thickness,Width,Tonnes\n"
    "2025-03-13,07:30,16:00,Base,R1,1200,1450.5,200,3.5,385.2",
]


def stored(tmp_path, text):
    (tmp_path / "sheet.csv").write_text(text + "\n")
    return [InputFile.at(tmp_path / "sheet.csv")]


@pytest.mark.parametrize("text", SAME_DAY)
def test_one_day_as_different_people_write_it(tmp_path, text):
    files = stored(tmp_path, text)
    assert recognise(files).method == "paving"
    (row,) = PAVING.run(files).rows
    assert (row["date"], row["layer"], row["lane"]) == ("2025-03-13", "Base", "R1")
    numbers = row["from"]["station_m"], row["to"]["station_m"], row["width_m"], row["tonnes"]
    assert numbers == pytest.approx((1200, 1450.5, 3.5, 385.2))


def test_a_plan_in_a_workbook_with_a_cover_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "plan.xlsx", {"default_date_format": "d/m/yy"}) as book:
        book.add_worksheet("Cover").write_column(0, 0, ["Programme", "Revision B"])
        sheet = book.add_worksheet("Plan")
        sheet.write_row(0, 0, ["Layer", "Start", "End", "Planned start", "Planned finish"])
        sheet.write_row(1, 0, ["Base", 900, 0, dt.date(2025, 3, 4), dt.date(2025, 4, 3)])
    files = [InputFile.at(tmp_path / "plan.xlsx")]
    assert recognise(files).method == "plan"
    (row,) = PLAN.run(files).rows
    assert (row["from"]["station_m"], row["start"], row["finish"]) == (
        900,
        "2025-03-04",
        "2025-04-03",
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Date,Layer,From,To\n03/04/2025,Base,0,100", "whether the day or the month"),
        ("Date,Lane,From,To,Tonnes\n2025-03-04,R1,0,100,5", "has no layer column"),
        ("Date,Layer,From,To,Tonnes,Weight\n2025-03-04,Base,0,100,5,6", "two columns"),
        ("Date,Layer,From,To\n2025-03-04,Base,0,12+34", "Row 2: The chainage"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, text, words):
    with pytest.raises(Refusal, match=words):
        PAVING.run(stored(tmp_path, text))


def test_a_survey_table_with_a_layer_and_a_date_is_not_taken(tmp_path):
    for quantity in ("MPD (mm)", "IRI"):
        text = f"Date,Layer,Lane,From,To,{quantity}\n2025-03-04,Base,R1,0,100,1.2"
        assert recognise(stored(tmp_path, text)).method == "readings"


def test_words_for_the_work():
    words = (
        "",
        "Paved",
        "Milled",
        "Layer removed",
        "Re-laid",
        "Mill and fill",
        "Remove and replace",
    )
    assert list(map(work_of, words)) == [*["laid"] * 2, *["removed"] * 2, *["rework"] * 3]
