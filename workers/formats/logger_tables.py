"""Tables written by a logger, in blocks. Unlike a person's, they may hold a few garbled lines."""

import csv
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import PurePath

import polars as pl

from workers.contract import InputFile, Notice, Progress, ignore_progress
from workers.formats import tagged_lines, text, workbooks
from workers.formats.cells import NO_VALUE, shown
from workers.formats.faults import too_large
from workers.formats.header_rows import KnownHeading
from workers.formats.layout import Layout, fit, sheet_layouts
from workers.formats.logger_headings import logger_heading
from workers.formats.tables import data_rows
from workers.refusals import CannotRead

SHEET_BLOCK_ROWS = 20_000
LARGEST_BYTES = 4 * 1024**3
MOST_COLUMNS = 500
PLAIN_SAMPLE_ROWS = 120
MOST_GARBLED_SHARE = 0.05
_SPOILT, _BEYOND = "spoilt", "beyond"


@dataclass(frozen=True)
class LoggerTable:
    file: InputFile
    layout: Layout
    # Each line names its own values, as in "accel, 26, 92, 8095".
    is_tagged: bool = False

    @property
    def title(self) -> str:
        """Phone apps name the sensor here, and call its columns x, y and z."""
        return self.layout.sheet or PurePath(self.file.name).stem

    @property
    def headings(self) -> list[str]:
        names = self.layout.header or [""] * self.layout.width
        return [name or f"Column {number}" for number, name in enumerate(names, 1)]

    def cells(self, column: int) -> list[str]:
        return [row[column] for row in self.layout.sample]

    def numbers(self, column: int) -> list[float]:
        """From the first rows, with NaN where there is none."""
        found = map(self.layout.number, self.cells(column))
        return [float("nan") if number is None else number for number in found]


class PlainLog(InputFile):
    """CSV that RoadQA wrote itself, under one line of headings, so nothing need be sniffed."""

    def layout(self) -> Layout:
        with self.path.open(encoding="utf-8", newline="") as lines:
            header, *sample = islice(csv.reader(lines), PLAIN_SAMPLE_ROWS)
        return Layout([], header, len(header), 2, sample, False, ",", "utf-8", None, len(header))


def logger_tables(file: InputFile, known: KnownHeading) -> list[LoggerTable]:
    if isinstance(file, PlainLog):
        return [LoggerTable(file, file.layout())]
    if file.path.stat().st_size > LARGEST_BYTES:
        raise too_large(file, "4 GB of content")
    if not workbooks.is_workbook(file) and (layout := tagged_lines.layout_of(file, known)):
        return [LoggerTable(file, layout, is_tagged=True)]
    layouts = sheet_layouts(file, known)
    if any(layout.width > MOST_COLUMNS for layout in layouts):
        raise too_large(file, f"{MOST_COLUMNS} columns")
    return [LoggerTable(file, _with_units_row(layout)) for layout in layouts]


def _with_units_row(layout: Layout) -> Layout:
    """A logger's units, such as s and rad/s, are unknown to other tables' headers."""
    units = [logger_heading(f"in {cell}").unit for cell in layout.sample[0]]
    if not layout.header or len(layout.sample) < 2 or sum(map(bool, units)) < 3:
        return layout
    pairs = zip(layout.header, layout.sample[0], units, strict=True)
    header = [f"{name} ({cell})" if unit else name for name, cell, unit in pairs]
    if any(cell[:1].isdigit() for cell in layout.sample[0]):
        return layout
    return replace(layout, header=header, sample=layout.sample[1:], first_row=layout.first_row + 1)


class BlockReader:
    """Frames whose columns are named by their index. Garbled lines are counted and left out."""

    def __init__(self, table: LoggerTable, numbers: Collection[int], texts: Collection[int] = ()):
        self.table, self.layout = table, table.layout
        self.numbers = [str(column) for column in sorted(set(numbers))]
        self.wanted = sorted({*self.numbers, *map(str, texts)}, key=int)
        self.all_text = {str(column): pl.String for column in range(self.layout.width)}
        self.good = self.garbled = 0
        self.first_garbled = ""

    def blocks(self, progress: Progress = ignore_progress) -> Iterator[pl.DataFrame]:
        for frame in self._from_text(progress) if self.layout.sheet is None else self._from_sheet():
            frame = frame.filter(pl.any_horizontal(pl.all().is_not_null()))
            self.good += len(frame)
            if len(frame):
                yield frame
        if not self.good or self.garbled > max(3, MOST_GARBLED_SHARE * self.good):
            raise CannotRead(
                "garbled_log",
                f"{self._garbled()}. That leaves too little. Check the logger's connection and "
                "that every line has the same columns.",
            )

    @property
    def notices(self) -> list[Notice]:
        return [Notice("garbled_lines", f"{self._garbled()}.")] if self.garbled else []

    def _garbled(self) -> str:
        return (
            f"{self.table.file.name}: {self.garbled:,} of {self.good + self.garbled:,} lines could "
            f"not be read and were left out, the first being {self.first_garbled}"
        )

    def _from_sheet(self) -> Iterator[pl.DataFrame]:
        rows = data_rows(self.table.file, self.layout)
        while batch := list(islice(rows, SHEET_BLOCK_ROWS)):
            cells = [fit(row, self.layout.width) for _, row in batch]
            yield self._cleaned(pl.DataFrame(cells, self.all_text, orient="row"), batch[0][0])

    def _from_text(self, progress: Progress) -> Iterator[pl.DataFrame]:
        encoding, first_row, width = self.layout.encoding, self.layout.first_row, self.layout.width
        for line, lines in text.line_blocks(self.table.file, encoding, first_row, width, progress):
            yield self._parse(self._whole_lines(lines), line)

    def _whole_lines(self, lines: str) -> str:
        """A logger that loses power stops in the middle of a line."""
        if lines.endswith("\n") or self.table.is_tagged:
            return lines
        whole, _, last = lines.rpartition("\n")
        cells = last.split(self.layout.separator.strip(" ") or None)
        return lines if len(cells) >= self.layout.width else whole + "\n"

    def _parse(self, lines: str, line: int) -> pl.DataFrame:
        if self.table.is_tagged:
            return self._cleaned(tagged_lines.cells_of(lines, self.layout), line)
        if self.layout.separator == text.WHITESPACE:
            spaced = pl.Series([lines]).str.replace_all(r"[ \t]+", " ")
            lines = spaced.str.replace_all(r"(?m)^ | $", "")[0]
        try:
            schema = self.all_text | dict.fromkeys(self.numbers, pl.Float64)
            comma = self.layout.decimal_comma
            return self._read(lines, schema, '"' in lines, decimal_comma=comma).select(self.wanted)
        except pl.exceptions.PolarsError:
            return self._cleaned(self._as_text(lines), line)

    def _as_text(self, lines: str) -> pl.DataFrame:
        """The first line gives polars the width, and a cell beyond it shows two lines run on."""
        schema = self.all_text | {_BEYOND: pl.String}
        lines = self.layout.separator * self.layout.width + "\n" + lines
        try:
            return self._read(lines, schema, '"' in lines, truncate_ragged_lines=True)[1:]
        except pl.exceptions.PolarsError:
            return self._read(lines, schema, False, truncate_ragged_lines=True)[1:]

    def _read(self, lines: str, schema: dict, quoted: bool, **options: bool) -> pl.DataFrame:
        return pl.read_csv(
            lines.encode(),
            has_header=False,
            separator=self.layout.separator,
            quote_char='"' if quoted else None,
            schema=schema,
            **options,  # type: ignore[arg-type]
        )

    def _cleaned(self, cells: pl.DataFrame, line: int) -> pl.DataFrame:
        cells = cells.with_columns(pl.col(pl.String).str.strip_chars(' \t"').replace("", None))
        numbers = [self._number(name) for name in self.numbers]
        faults = [
            number.is_null() & ~pl.col(name).str.to_lowercase().is_in(list(NO_VALUE))
            for name, number in zip(self.numbers, numbers, strict=True)
        ]
        faults += [pl.col(_BEYOND).is_not_null()] if _BEYOND in cells.columns else []
        spoilt = pl.any_horizontal(False, *faults).fill_null(False).alias(_SPOILT)
        cells = cells.with_columns(spoilt)
        if (at := cells[_SPOILT].arg_true()).len():
            self.garbled += at.len()
            self.first_garbled = self.first_garbled or self._fault(cells[at[0]], line + at[0])
        return cells.filter(~pl.col(_SPOILT)).with_columns(numbers).select(self.wanted)

    def _fault(self, row: pl.DataFrame, line: int) -> str:
        for name in self.numbers:
            if row[name][0] and row.select(self._number(name)).item() is None:
                return f"line {line}, where {shown(row[name][0])} is not a number"
        return f"line {line}, which has the wrong number of cells"

    def _number(self, name: str) -> pl.Expr:
        cell = (
            pl.col(name)
            .str.normalize("NFKC")
            .str.replace("−", "-", literal=True)
            .str.replace_all("[ ']", "")
        )
        if not self.layout.decimal_comma:
            cell = cell.str.replace_all(r",(\d{3})\b", "$1")
        else:
            with_comma = cell.str.replace_all(".", "", literal=True).str.replace(",", ".")
            cell = pl.when(cell.str.contains(",")).then(with_comma).otherwise(cell)
        return cell.cast(pl.Float64, strict=False).alias(name)
