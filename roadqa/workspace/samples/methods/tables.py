"""Writes a table under its title lines, as a field sheet has them."""

import csv
import datetime
import io
from collections.abc import Mapping, Sequence
from typing import Any

import xlsxwriter

from roadqa.workspace.samples import scene

Rows = Sequence[Mapping[str, Any]]
# A workbook notes when it was made, which would make each copy another file.
MADE_AT = datetime.datetime.combine(scene.TESTED_ON, datetime.time())


def as_csv(titles: Mapping[str, str], rows: Rows) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(_lines(titles, rows))
    return text.getvalue().encode()


def as_xlsx(titles: Mapping[str, str], rows: Rows) -> bytes:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        workbook.set_properties({"created": MADE_AT})
        sheet = workbook.add_worksheet("Readings")
        sheet.set_column(0, len(rows[0]), 14)
        for number, line in enumerate(_lines(titles, rows)):
            sheet.write_row(number, 0, line)
    return content.getvalue()


def _lines(titles: Mapping[str, str], rows: Rows) -> list[list[Any]]:
    head = [[f"# {scene.NOTE}"], *([f"{label}: {text}"] for label, text in titles.items())]
    return [*head, list(rows[0]), *([row.get(name, "") for name in rows[0]] for row in rows)]
