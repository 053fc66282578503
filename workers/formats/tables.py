"""A table's rows of text cells, from delimited text or a workbook."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import TextIO

from workers.contract import InputFile
from workers.formats import text, workbooks
from workers.formats.faults import too_large
from workers.formats.layout import Layout
from workers.formats.text import NumberedRow

MAX_TEXT_BYTES = 256 * 1024**2
MAX_LINES = 5_000_000
_END = "\uffff"


def data_rows(file: InputFile, layout: Layout) -> Iterator[NumberedRow]:
    """The rows under the header that are not blank, each with its real number."""
    cell_count = 0
    for row in _all_rows(file, layout):
        cell_count += max(len(row[1]), layout.width)
        if cell_count > workbooks.MAX_CELLS:
            raise too_large(file, f"{workbooks.MAX_CELLS:,} cells")
        if row[0] >= layout.first_row:
            yield row


def _all_rows(file: InputFile, layout: Layout) -> Iterator[NumberedRow]:
    if layout.sheet is not None:
        return workbooks.sheet_rows(file, layout.sheet, layout.decimal_comma)
    if file.path.stat().st_size > MAX_TEXT_BYTES:
        raise too_large(file, "256 MB of text")
    # Decoded whole, because the first accented name may come long after the head.
    _, encoding = text.decode(file, file.path.read_bytes())
    return _text_rows(file, encoding, layout.separator)


def _text_rows(file: InputFile, encoding: str, separator: str) -> Iterator[NumberedRow]:
    """An unclosed quotation mark swallows every line after it, and so the end mark too."""
    with file.path.open(encoding=encoding) as stream:
        lines = _bounded_lines(file, stream)
        first = next(lines, "").removeprefix("\ufeff")
        for number, cells in text.split_rows(file, chain([first], lines, [_END]), separator):
            if cells == [_END]:
                return
            if cells[-1].endswith(_END):
                raise text.runaway_cell(file, number)
            yield number, cells


def _bounded_lines(file: InputFile, stream: TextIO) -> Iterator[str]:
    for count, line in enumerate(iter(partial(stream.readline, text.MAX_LINE_LENGTH + 1), "")):
        if len(line) > text.MAX_LINE_LENGTH:
            raise text.line_too_long(file)
        if count == MAX_LINES:
            raise too_large(file, f"{MAX_LINES:,} lines")
        yield line
