"""Copies a workbook's cells to standard output. It runs as a process of its own.

Calamine holds each sheet's whole rectangle, and a copy of a shared text for each cell that uses
it, so a few kilobytes can ask for any amount of memory. It also aborts on some damage.
"""

import pickle
import signal
import sys
from itertools import islice
from typing import BinaryIO

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

TOO_LARGE = 3
BATCH_CELLS = 20_000


def copy_cells(path: str, most_cells: int, most_sheets: int, output: BinaryIO) -> None:
    """Batches of numbered rows, then where each sheet's batches lie, then where that lies."""
    with open(path, "rb") as stream:  # noqa: PTH123, since pathlib would double the start-up
        book = CalamineWorkbook.from_filelike(stream)
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    starts = {}
    for each in sheets:
        sheet = book.get_sheet_by_name(each.name, load_merged_cells=False)
        most_cells -= sheet.height * sheet.width
        if most_cells < 0 or len(sheets) > most_sheets:
            sys.exit(TOO_LARGE)
        starts[each.name] = _copy_sheet(sheet, output) if sheet.start else []
        del sheet
    visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    output.write(_append((starts, visible), output).to_bytes(8))
    output.flush()


def _copy_sheet(sheet: CalamineSheet, output: BinaryIO) -> list[int]:
    rows = (row for row in enumerate(sheet.iter_rows(), 1) if row[1].count("") < len(row[1]))
    batches = iter(lambda: list(islice(rows, 1 + BATCH_CELLS // sheet.width)), [])
    return [_append(batch, output) for batch in batches]


def _append(content: object, output: BinaryIO) -> int:
    start = output.tell()
    pickle.dump(content, output)
    return start


if __name__ == "__main__":
    # It ends itself after so much processor time, even if its parent has been killed.
    signal.setitimer(signal.ITIMER_VIRTUAL, float(sys.argv[4]))
    copy_cells(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.stdout.buffer)
