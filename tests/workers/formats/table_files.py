"""Small table files for tests."""

import datetime as dt
from types import SimpleNamespace

import xlsxwriter

from workers.contract import InputFile
from workers.formats.layout import sniff_layout
from workers.formats.tables import data_rows


def read_table(file, sheet=None):
    layout = sniff_layout(file, sheet)
    return SimpleNamespace(layout=layout, rows=list(data_rows(file, layout)))


def text_file(folder, content, name="table.csv", encoding="utf-8"):
    path = folder / "stored"
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return InputFile(path, name)


def workbook_file(folder, sheets, corner=(0, 0)):
    path = folder / "stored"
    with xlsxwriter.Workbook(path) as book:
        as_date = book.add_format({"num_format": "dd/mm/yyyy"})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(rows, corner[0]):
                for column, cell in enumerate(cells, corner[1]):
                    sheet.write(row, column, cell, as_date if isinstance(cell, dt.date) else None)
    return InputFile(path, "book.xlsx")
