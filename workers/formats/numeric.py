"""A table's number columns, streamed as float64 blocks in bounded memory."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

from workers.contract import InputFile, Progress, ignore_progress
from workers.formats import text
from workers.formats.cells import NO_VALUE, has_no_value, is_remark_row, shown
from workers.formats.layout import Layout, fit
from workers.formats.tables import data_rows
from workers.formats.text import NumberedRow
from workers.refusals import CannotRead

SHEET_BLOCK_CELLS = 200_000

Block = NDArray[np.float64]


def numeric_blocks(
    file: InputFile,
    layout: Layout,
    columns: Sequence[int] | None = None,
    progress: Progress = ignore_progress,
) -> Iterator[Block]:
    """Writable blocks of shape (rows, columns), never empty. A cell with no value is NaN.

    With `columns=None` the table is a grid, and every row must be of full width.
    """
    reader = _BlockReader(file, layout, columns)
    blocks = reader.from_text(progress) if layout.sheet is None else reader.from_sheet(progress)
    return (block for block in blocks if len(block))


class _BlockReader:
    def __init__(self, file: InputFile, layout: Layout, columns: Sequence[int] | None):
        self.file, self.layout = file, layout
        self.is_grid = columns is None
        self.columns = list(range(layout.width) if columns is None else columns)

    def from_sheet(self, progress: Progress) -> Iterator[Block]:
        rows = data_rows(self.file, self.layout)
        while batch := list(islice(rows, SHEET_BLOCK_CELLS // self.layout.width)):
            progress(0.5)
            yield self._cell_by_cell(batch)
        progress(1.0)

    def from_text(self, progress: Progress) -> Iterator[Block]:
        encoding, first_row, width = self.layout.encoding, self.layout.first_row, self.layout.width
        for row, lines in text.line_blocks(self.file, encoding, first_row, width, progress):
            yield self._parse(lines, row)

    def _parse(self, lines: str, first_row: int) -> Block:
        """Polars takes what it can. The rest goes cell by cell, which can name the line."""
        if not lines.endswith("\n"):
            self._refuse_cut_line(lines, first_row)
        if (block := self._clean_block(lines)) is not None:
            return block
        if (block := self._padded_block(lines)) is None:
            rows = text.split_rows(
                self.file, text.lines_of(lines), self.layout.separator, first_row
            )
            block = self._cell_by_cell(rows)
        return block

    def _clean_block(self, lines: str) -> Block | None:
        """Bare numbers, one row to a line."""
        if self.layout.separator == text.WHITESPACE and (lines[0] == " " or "  " in lines):
            return None
        frame = self._read(lines)
        if frame is None:
            return None
        # A null may be a blank cell, a blank line or a short row; only the first is NaN.
        if any(frame.null_count().row(0)):
            if frame.select(pl.all_horizontal(pl.all().is_null()).any()).item():
                return None
            if self.is_grid and not self._is_full_width(lines, len(frame)):
                return None
        return _finite(frame.select(f"c{index}" for index in self.columns).to_numpy(writable=True))

    def _padded_block(self, lines: str) -> Block | None:
        """Numbers among spaces, blank lines, trailing separators and words for "no value"."""
        if '"' in lines:
            return None
        rows = pl.Series([lines]).str.split("\n").explode()
        rows = rows.filter(rows.str.strip_chars(" \t" + self.layout.separator) != "")
        if self.layout.separator == text.WHITESPACE:
            split = rows.str.extract_all(r"\S+")
        else:
            split = rows.str.split(self.layout.separator)
        lengths = split.list.len().unique()
        if len(lengths) != 1 or lengths[0] < self.layout.width:
            return None
        cells = split.explode()
        at = np.arange(len(cells)).reshape(len(rows), -1)
        if (cells.gather(at[:, self.layout.width :].ravel()).str.strip_chars() != "").any():
            return None
        numbers = self._cast(cells.gather(at[:, self.columns].ravel()).str.strip_chars())
        return None if numbers is None else numbers.reshape(len(rows), -1)

    def _cast(self, cells: pl.Series) -> Block | None:
        if self.layout.decimal_comma:
            if cells.str.contains(".", literal=True).any():
                return None
            cells = cells.str.replace(",", ".", literal=True)
        numbers = cells.cast(pl.Float64, strict=False)
        if not cells.filter(numbers.is_null()).str.to_lowercase().is_in(list(NO_VALUE)).all():
            return None
        return _finite(numbers.to_numpy(writable=True))

    def _read(self, lines: str) -> pl.DataFrame | None:
        if self.layout.decimal_comma and ("." in lines or self.layout.separator == ","):
            return None
        try:
            return pl.read_csv(
                lines.encode(),
                has_header=False,
                separator=self.layout.separator,
                decimal_comma=self.layout.decimal_comma,
                quote_char='"' if '"' in lines else None,
                schema={f"c{index}": pl.String for index in range(self.layout.width)}
                | {f"c{index}": pl.Float64 for index in self.columns},
            )
        except pl.exceptions.PolarsError:
            return None

    def _is_full_width(self, lines: str, row_count: int) -> bool:
        return lines.count(self.layout.separator) == row_count * (self.layout.width - 1)

    def _refuse_cut_line(self, lines: str, first_row: int) -> None:
        last = [lines[lines.rfind("\n") + 1 :]]
        for _, cells in text.split_rows(self.file, last, self.layout.separator):
            if len(cells) <= max(self.columns) and not is_remark_row(cells) and cells != ["\x1a"]:
                raise self._fault(
                    "truncated",
                    first_row + lines.count("\n"),
                    "the last line is cut short, so the file is incomplete. Copy or export it "
                    "again, or delete that line.",
                )

    def _cell_by_cell(self, rows: Iterable[NumberedRow]) -> Block:
        numbers = [
            self._numbers_in(number, cells)
            for number, cells in rows
            if not is_remark_row(cells) and cells not in (self.layout.header, ["\x1a"])
        ]
        return np.array(numbers, dtype=np.float64).reshape(-1, len(self.columns))

    def _numbers_in(self, row: int, cells: list[str]) -> list[float]:
        width = self.layout.width
        if any(cells[width:]) or (self.is_grid and len(cells) < width):
            cause = f"it has {len(cells)} cells where the table has {width}. Correct or delete it."
            raise self._fault("bad_row", row, cause)
        cells = fit(cells, width)
        return [self._number(row, index, cells[index]) for index in self.columns]

    def _number(self, row: int, column: int, cell: str) -> float:
        if (number := self.layout.number(cell)) is not None:
            return number
        if has_no_value(cell):
            return math.nan
        name = self.layout.header[column] if self.layout.header else ""
        raise self._fault(
            "not_a_number",
            row,
            f"{shown(cell)} in column {shown(name) if name else column + 1} is not a number. "
            "Correct it, or leave it blank if there is no reading.",
        )

    def _fault(self, code: str, row: int, cause: str) -> CannotRead:
        place = "line" if self.layout.sheet is None else f'sheet "{self.layout.sheet}", row'
        return CannotRead(code, f"{self.file.name}, {place} {row}: {cause}")


def _finite(block: Block) -> Block:
    block[np.isinf(block)] = np.nan
    return block
