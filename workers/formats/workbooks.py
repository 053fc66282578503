"""XLSX, XLS and ODS workbooks as rows of text."""

import datetime as dt
import errno
import os
import pickle
import signal
import subprocess
import sys
import weakref
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from tempfile import TemporaryFile
from threading import Lock
from typing import Any

import psutil

from workers.contract import InputFile
from workers.formats import workbook_process, zips
from workers.formats.cells import without_grouping_points
from workers.formats.faults import too_large
from workers.formats.text import NumberedRow
from workers.formats.zips import MEGABYTE, ZipLimits, open_zip
from workers.refusals import CannotRead, NeedsAnswer

MAX_CELLS = 30_000_000
MAX_SHEETS = 1000
ZIP_LIMITS = ZipLimits(10_000, 1000, "Split it, or save its table as CSV.", harmless_mb=50)
# Opening one may take this much memory, or this many times its unpacked size if that is more.
USUAL_MEMORY_MB, MEMORY_PER_BYTE = 500, 4
# It takes about 0.02 s for each megabyte, and never ends on some damage.
USUAL_CPU_S, CPU_S_PER_MB = 1, 0.3
_STOPPED_FROM_OUTSIDE = (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)
_OLE = b"\xd0\xcf\x11\xe0"
_MAIN_PARTS = {"[content_types].xml", "xl/workbook.xml", "mimetype"}


class Workbook:
    """Its cells wait in a temporary file, so it is decoded once however many readers look."""

    def __init__(self) -> None:
        self.cells = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self.cells.close)
        self.visible_sheets: list[str] = []
        self.batch_starts: dict[str, list[int]] = {}
        self._seeking = Lock()

    def read_index(self) -> None:
        self.cells.seek(-8, os.SEEK_END)
        self.batch_starts, self.visible_sheets = self._load(int.from_bytes(self.cells.read()))

    def rows(self, sheet: str, decimal_comma: bool = False) -> Iterator[NumberedRow]:
        """Every row that is not blank. Numbers have a decimal point and dates are ISO."""
        for start in self.batch_starts[sheet]:
            for number, values in self._load(start):
                cells = ["" if value == "" else _as_text(value, decimal_comma) for value in values]
                if any(cells):
                    yield number, cells

    def _load(self, start: int) -> Any:
        with self._seeking:
            self.cells.seek(start)
            return pickle.load(self.cells)


def is_workbook(file: InputFile) -> bool:
    """By content, because instruments write tab-separated text and call it .xls."""
    return file.head(4) in (zips.SIGNATURE, _OLE)


def lists_a_workbook(member_names: list[str]) -> bool:
    return not _MAIN_PARTS.isdisjoint(map(str.lower, member_names))


def open_workbook(file: InputFile) -> Workbook:
    unpacked_bytes = _unpacked_bytes(file)
    outcome = _decoded(_Content(file.sha256(), file, unpacked_bytes))
    if isinstance(outcome, Workbook):
        return outcome
    raise _sprawling(file) if outcome == workbook_process.TOO_LARGE else _damaged(file)


def sheet_rows(file: InputFile, sheet: str, decimal_comma: bool = False) -> Iterator[NumberedRow]:
    book = open_workbook(file)
    if sheet not in book.batch_starts:
        message = f'{file.name} has no sheet called "{sheet}". Choose one of its sheets.'
        raise NeedsAnswer("no_such_sheet", message, "sheet", book.visible_sheets)
    return book.rows(sheet, decimal_comma)


def _unpacked_bytes(file: InputFile) -> int:
    if file.head(4) == _OLE:
        if (size := file.path.stat().st_size) > ZIP_LIMITS.unpacked_mb * MEGABYTE:
            raise too_large(file, f"{ZIP_LIMITS.unpacked_mb:,} MB of content")
        return size
    if not lists_a_workbook(zips.member_names(file.path) or []):
        raise _damaged(file)
    with open_zip(file, ZIP_LIMITS, _damaged(file)) as opened:
        return opened.unpacked_bytes


@dataclass(frozen=True)
class _Content:
    sha256: str
    file: InputFile = field(compare=False)
    unpacked_bytes: int


@lru_cache(maxsize=4)
def _decoded(content: _Content) -> Workbook | int:
    """Or else the exit status of the process that tried."""
    most_s = USUAL_CPU_S + CPU_S_PER_MB * content.unpacked_bytes / MEGABYTE
    book, limits = Workbook(), map(str, (MAX_CELLS, MAX_SHEETS, most_s))
    command = [sys.executable, "-P", workbook_process.__file__, str(content.file.path), *limits]
    with subprocess.Popen(command, stdout=book.cells, stderr=subprocess.PIPE) as child:
        try:
            status = _watched(child, book, content.unpacked_bytes)
        finally:
            child.kill()
    if status:
        return status
    book.read_index()
    return book


def _watched(child: subprocess.Popen[bytes], book: Workbook, unpacked_bytes: int) -> int:
    most_bytes = max(USUAL_MEMORY_MB * MEGABYTE, MEMORY_PER_BYTE * unpacked_bytes)
    usage = psutil.Process(child.pid)
    while True:
        with suppress(subprocess.TimeoutExpired):
            return _status(child, child.communicate(timeout=0.02)[1])
        with suppress(psutil.Error):
            held_bytes = max(usage.memory_info().rss, os.fstat(book.cells.fileno()).st_size)
            if held_bytes > most_bytes:
                return workbook_process.TOO_LARGE


def _status(child: subprocess.Popen[bytes], complaint: bytes) -> int:
    if b"memory allocation of" in complaint or b"Cell limit exceeded" in complaint:
        return workbook_process.TOO_LARGE
    if f"[Errno {errno.ENOSPC}]".encode() in complaint:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if -child.returncode in _STOPPED_FROM_OUTSIDE:
        raise ChildProcessError("The process that reads a workbook was stopped.")
    return child.returncode


def _damaged(file: InputFile) -> CannotRead:
    return CannotRead(
        "bad_workbook",
        f"{file.name} cannot be opened as a workbook: it is cut short, has a password, spans "
        "far too many cells, or is another kind of file. Save it again as XLSX or CSV.",
    )


def _sprawling(file: InputFile) -> CannotRead:
    return CannotRead(
        "table_too_large",
        f"{file.name} spans too many cells or sheets, or holds too much text. Delete any stray "
        "cell far from the table (Ctrl+End finds it), split the table, or save it as CSV.",
    )


def _as_text(value: object, decimal_comma: bool) -> str:
    if isinstance(value, float):
        # A spreadsheet holds 15 significant digits; the rest is binary noise.
        return f"{value:.15g}"
    if isinstance(value, dt.date | dt.time):
        return value.isoformat()
    text = str(value).strip()
    # Typed "1.250" is a thousand and more among decimal commas; a true 1.25 never comes here.
    return without_grouping_points(text) if decimal_comma else text
