"""A table of text cells, from delimited text or a workbook."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from workers.contract import InputFile
from workers.formats import text, workbooks
from workers.formats.layout import Layout, sniff_layout
from workers.formats.text import NumberedRow

MAX_TEXT_BYTES = 256 * 1024**2
_END = "\uffff"


@dataclass(frozen=True)
class Table:
    """Rows are as the file has them, so one may be shorter or longer than `layout.width`."""

    layout: Layout
    rows: list[NumberedRow]


def read_table(file: InputFile, sheet: str | None = None, max_rows: int | None = None) -> Table:
    layout = sniff_layout(file, sheet)
    return Table(layout, list(islice(data_rows(file, layout), max_rows)))


def data_rows(file: InputFile, layout: Layout) -> Iterator[NumberedRow]:
    """The rows under the header that are not blank, each with its real number."""
    cell_count = 0
    for row in _all_rows(file, layout):
        cell_count += max(len(row[1]), layout.width)
        if cell_count > workbooks.MAX_CELLS:
            raise workbooks.too_large(file, f"{workbooks.MAX_CELLS:,} cells")
        if row[0] >= layout.first_row:
            yield row


def _all_rows(file: InputFile, layout: Layout) -> Iterator[NumberedRow]:
    if layout.sheet is not None:
        return workbooks.sheet_rows(file, layout.sheet, layout.decimal_comma)
    if file.path.stat().st_size > MAX_TEXT_BYTES:
        raise workbooks.too_large(file, "256 MB of text")
    # Decoded whole, because the first accented name may come long after the head.
    _, encoding = text.decode(file, file.path.read_bytes())
    return _text_rows(file, encoding, layout.separator)


def _text_rows(file: InputFile, encoding: str, separator: str) -> Iterator[NumberedRow]:
    """An unclosed quotation mark swallows every line after it, and so the end mark too."""
    with file.path.open(encoding=encoding) as stream:
        first = stream.readline().removeprefix("\ufeff")
        for number, cells in text.split_rows(file, chain([first], stream, [_END]), separator):
            if cells == [_END]:
                return
            if cells[-1].endswith(_END):
                raise text.runaway_cell(file, number)
            yield number, cells
