"""XLSX, XLS and ODS workbooks as rows of text."""

import datetime as dt
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from workers.contract import InputFile
from workers.formats.cells import without_grouping_points
from workers.formats.text import NumberedRow
from workers.refusals import CannotRead, NeedsAnswer

MAX_UNPACKED_BYTES = 1024**3
MAX_CELLS = 30_000_000
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')


def is_workbook(file: InputFile) -> bool:
    """By content, because instruments write tab-separated text and call it .xls."""
    with file.path.open("rb") as stream:
        return stream.read(4) in (_ZIP, _OLE)


def sheet_names(file: InputFile) -> list[str]:
    with _opened(file) as book:
        return _visible_sheets(book)


def sheet_rows(file: InputFile, sheet: str, decimal_comma: bool = False) -> Iterator[NumberedRow]:
    """Every row that is not blank. Numbers have a decimal point and dates are ISO."""
    with _opened(file) as book:
        if sheet not in book.sheet_names:
            message = f'{file.name} has no sheet called "{sheet}". Choose one of its sheets.'
            raise NeedsAnswer("no_such_sheet", message, "sheet", _visible_sheets(book))
        found = book.get_sheet_by_name(sheet, load_merged_cells=False)
    if found.start is None:
        return
    if found.height * found.width > MAX_CELLS:
        raise too_large(file, f"{MAX_CELLS:,} cells")
    for number, values in enumerate(found.iter_rows(), 1):
        cells = [_as_text(value, decimal_comma) for value in values]
        if any(cells):
            yield number, cells


def too_large(file: InputFile, limit: str) -> CannotRead:
    return CannotRead("table_too_large", f"{file.name} has over {limit}. Split it into parts.")


def _visible_sheets(book: CalamineWorkbook) -> list[str]:
    return [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]


@contextmanager
def _opened(file: InputFile) -> Iterator[CalamineWorkbook]:
    try:
        _refuse_oversized(file)
        with (
            file.path.open("rb") as stream,
            CalamineWorkbook.from_filelike(stream) as book,
        ):
            yield book
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise CannotRead(
            "bad_workbook",
            f"{file.name} cannot be opened as a workbook: it is cut short, has a password, or "
            "is another kind of file. Save it again as XLSX or CSV.",
        ) from error


def _refuse_oversized(file: InputFile) -> None:
    if file.path.stat().st_size > MAX_UNPACKED_BYTES:
        raise too_large(file, "1 GB of content")
    if not zipfile.is_zipfile(file.path):
        return
    with zipfile.ZipFile(file.path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise too_large(file, "1 GB of content")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and _spans_too_many_cells(archive, name):
                raise CannotRead(
                    "table_too_large",
                    f"A sheet of {file.name} spans over {MAX_CELLS:,} cells. Delete any stray "
                    "cell far from the table (Ctrl+End finds it), or split the table.",
                )


def _spans_too_many_cells(archive: zipfile.ZipFile, name: str) -> bool:
    """Calamine allocates a sheet's whole rectangle, so one far cell could exhaust memory."""
    with archive.open(name) as stream:
        chunk = stream.read(4096)
        if (stated := _DIMENSION.search(chunk)) and _area([stated.groups()]) <= MAX_CELLS:
            return False
        # The stated size counts cells that are only formatted, so look for filled ones.
        corners: list[tuple[bytes, ...]] = []
        while chunk:
            if cells := _FILLED_CELL.findall(chunk):
                corners += [cells[-1], max(cells, key=lambda cell: (len(cell[0]), cell[0]))]
            more = stream.read(1024**2)
            chunk = more and chunk[-200:] + more
    return _area(corners) > MAX_CELLS


def _area(corners: list[tuple[bytes, ...]]) -> int:
    widths = [
        sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
        for letters, _ in corners
    ]
    return max(widths, default=0) * max((int(row) for _, row in corners), default=0)


def _as_text(value: object, decimal_comma: bool) -> str:
    if isinstance(value, float):
        # A spreadsheet holds 15 significant digits; the rest is binary noise.
        return f"{value:.15g}"
    if isinstance(value, dt.date | dt.time):
        return value.isoformat()
    text = str(value).strip()
    # Typed "1.250" is a thousand and more among decimal commas; a true 1.25 never comes here.
    return without_grouping_points(text) if decimal_comma else text
