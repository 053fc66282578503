"""Workbooks in which users' text stays text, whatever it starts with."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
OPTIONS = {"constant_memory": True, "default_date_format": "yyyy-mm-dd", "remove_timezone": True}


@dataclass(frozen=True)
class Sheet:
    name: str
    headings: Sequence[str]
    rows: Iterable[Sequence[Any]]
    # Lines above the headings.
    titles: Sequence[str] = ()
    # How fractions are shown, such as "#,##0.00". They are stored in full.
    number_format: str = "General"
    # This many columns name their rows, so they are wider and stay in view.
    naming_columns: int = 0


def workbook_of(*sheets: Sheet) -> bytes:
    # Imported here, since few requests need it.
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, OPTIONS) as book:
        for sheet in sheets:
            _write(book, sheet)
    return content.getvalue()


def _write(book: Any, sheet: Sheet) -> None:
    page, bold = book.add_worksheet(sheet.name), book.add_format({"bold": True})
    number = book.add_format({"num_format": sheet.number_format})
    # The general writer would take "=…" and "{=…}" for formulas, and addresses for links.
    page.add_write_handler(str, type(page).write_string)
    top = len(sheet.titles) + 1 if sheet.titles else 0
    page.write_column(0, 0, sheet.titles, bold)
    page.write_row(top, 0, sheet.headings, bold)
    page.freeze_panes(top + 1, sheet.naming_columns)
    for column, heading in enumerate(sheet.headings):
        page.set_column(
            column, column, max(len(heading) + 3, 24 if column < sheet.naming_columns else 13)
        )
    last = top
    for last, row in enumerate(sheet.rows, top + 1):
        for column, value in enumerate(row):
            if isinstance(value, float):
                page.write_number(last, column, value, number)
            elif value is not None:
                page.write(last, column, value)
    page.autofilter(top, 0, last, len(sheet.headings) - 1)
