import datetime as dt
import zipfile

import pytest
import xlsxwriter

from tests.workers.formats.table_files import read_table, text_file, workbook_file
from workers.contract import InputFile
from workers.formats import workbooks
from workers.formats.layout import sniff_layout
from workers.refusals import CannotRead, NeedsAnswer


def test_rows_keep_their_real_numbers(tmp_path):
    table = read_table(text_file(tmp_path, 'Title\n\nname,n\n"two\nlines",1\n\n,\nb,2\nc,3\n'))
    assert table.layout.preamble == [["Title"]]
    assert table.rows == [(4, ["two\nlines", "1"]), (8, ["b", "2"]), (9, ["c", "3"])]


def test_a_sheet_that_starts_away_from_the_corner_keeps_its_row_numbers(tmp_path):
    rows = [["date", "n"], [dt.date(2025, 3, 4), 0.1 + 0.2], [], [dt.date(2025, 3, 5), 2.0]]
    table = read_table(workbook_file(tmp_path, {"A": rows}, corner=(3, 2)))
    assert table.layout.header == ["date", "n"]
    assert table.rows == [(5, ["2025-03-04", "0.3"]), (7, ["2025-03-05", "2"])]


def test_an_opendocument_sheet(tmp_path):
    row = "<table:table-row><table:table-cell {}/></table:table-row>".format
    rows = row('office:value-type="string" office:string-value="n"') + row(
        'office:value-type="float" office:value="1.5"'
    )
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="A">{rows}</table:table>')
    table = read_table(InputFile.at(tmp_path / "book.ods"))
    assert (table.layout.header, table.rows) == (["n"], [(2, ["1.5"])])


def test_an_accent_long_after_the_head_is_kept(tmp_path):
    file = text_file(tmp_path, "site,n\n" + "A1,2\n" * 20_000 + "Châlons,3\n", encoding="cp1252")
    assert read_table(file).rows[-1][1] == ["Châlons", "3"]


def test_labelled_lines_above_bare_numbers_are_no_header(tmp_path):
    layout = sniff_layout(text_file(tmp_path, "Road\tA1\nStart\t0\n***\n0\t1.5\n1\t2.5\n2\t1\n"))
    assert (layout.header, layout.first_row) == (None, 4)
    assert layout.preamble == [["Road", "A1"], ["Start", "0"], ["***"]]


@pytest.mark.parametrize(
    ("top", "header"),
    [
        ("# x z", ["x", "z"]),
        ("Distance (m)  Height [mm]", ["Distance (m)", "Height [mm]"]),
        ("Distance m Height mm", ["Distance m", "Height mm"]),
        ("Distance Height\nm mm", ["Distance (m)", "Height (mm)"]),
    ],
)
def test_headers_between_spaces(tmp_path, top, header):
    assert sniff_layout(text_file(tmp_path, top + "\n0 1\n1 2\n2 3\n")).header == header


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not_a_table"),
        (b"<?xml version='1.0'?>\n<a/>", "not_a_table"),
        (b"PK\x03\x04 cut short", "bad_workbook"),
        (b"\n \n", "no_rows"),
        (b"distance,height\n", "no_rows"),
        (b"1," * 2_000_000, "line_too_long"),
        (b'a,b\n1,2\n"3,4\n5,6\n', "bad_row"),
    ],
    ids=["image", "xml", "cut workbook", "blank", "header only", "one long line", "open quote"],
)
def test_refusals(tmp_path, content, code):
    with pytest.raises(CannotRead, match=r"table\.csv") as caught:
        read_table(text_file(tmp_path, content))
    assert caught.value.code == code


def test_a_missing_sheet_offers_the_others(tmp_path):
    with pytest.raises(NeedsAnswer) as caught:
        read_table(workbook_file(tmp_path, {"A": [[1]], "B": [[2]]}), sheet="C")
    assert (caught.value.setting, caught.value.choices) == ("sheet", ["A", "B"])


def _with_far_cell(folder, value):
    with xlsxwriter.Workbook(folder / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["n", 1, 2])
        sheet.write(4000, 10_000, value, book.add_format({"bold": True}))
    return InputFile.at(folder / "far.xlsx")


def test_a_stray_far_cell_is_refused_but_far_formatting_is_not(tmp_path):
    assert len(read_table(_with_far_cell(tmp_path, None)).rows) == 2
    with pytest.raises(CannotRead, match="stray cell"):
        read_table(_with_far_cell(tmp_path, "x"))


def test_the_cell_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_CELLS", 50)
    with pytest.raises(CannotRead, match="over 50 cells"):
        read_table(text_file(tmp_path, "a,b\n" + "1,2\n" * 50))
