"""A scan in text or a workbook, which is either a list of points or a matrix of heights."""

from dataclasses import replace
from itertools import islice
from statistics import median_low

import numpy as np

from workers.contract import InputFile, Progress
from workers.formats import text
from workers.formats.cells import has_no_value, looks_numeric
from workers.formats.headers import parse_heading
from workers.formats.layout import Layout, sniff_layout
from workers.formats.numeric import numeric_blocks
from workers.formats.scans.matrix import grid_of, is_even_axis, label_row
from workers.formats.scans.preamble import Stated, length_unit, stated_in, unit_ratio
from workers.formats.scans.shapes import (
    MAX_CLOUD_POINTS,
    MAX_GRID_POINTS,
    Cloud,
    Numbers,
    Scan,
    cut_short,
    not_a_scan,
    refuse_over,
)
from workers.formats.tables import data_rows
from workers.refusals import CannotRead

# x, y and z with colour, normals and a few more. Anything wider is a matrix.
WIDEST_LIST = 15
AXIS_NAMES = (
    {"x", "easting", "east", "column", "col"},
    {"y", "northing", "north", "row"},
    {"z", "height", "elevation", "h"},
)
IDLE_WORDS = {"coordinate", "coord", "position", "pos", "axis", "value", "point", "points"}
ALIKE_RATIO = 2.5
JUDGED_ROWS = 20_000


def read_table_scan(file: InputFile, progress: Progress) -> Scan:
    layout = _layout(file)
    _refuse_long_list(file, layout)
    if named := named_axes(layout):
        numbers = _numbers(file, layout, named, progress)
        return _cloud(file, numbers.T, layout, named)
    if labels := label_row(layout):
        layout = replace(layout, first_row=layout.first_row + 1, sample=layout.sample[1:])
    _refuse_words(file, layout)
    numbers = _numbers(file, replace(layout, width=_full_width(file, layout)), None, progress)
    numbers = _as_stated(file, numbers, stated_above(layout))
    if numbers.shape[1] <= WIDEST_LIST and (columns := point_columns(numbers)):
        return _cloud(file, numbers.T[columns], layout, columns)
    if 3 <= len(numbers) <= WIDEST_LIST and (columns := point_columns(numbers.T)):
        return _cloud(file, numbers[columns], replace(layout, header=None), columns)
    grid = grid_of(numbers, layout, labels, stated_above(layout))
    if min(grid.heights.shape) < 3:
        raise not_a_scan(file, "it has under three lines of heights, as a laser profile has")
    return grid


def stated_above(layout: Layout) -> Stated:
    """A narrow table's last title line may have been taken for its header."""
    rows = [*layout.preamble, layout.header or []]
    return stated_in(" ".join(cells[:12]) for cells in rows)


def named_axes(layout: Layout) -> list[int] | None:
    """The columns that the header calls x, y and z."""
    names = [_bare_name(cell) for cell in (layout.header or [])[:100]]
    columns = []
    for known in AXIS_NAMES:
        matches = [index for index, name in enumerate(names) if name in known]
        if not matches:
            return None
        # "x" says more than "column" where a table has both.
        columns.append(min(matches, key=lambda index: len(names[index])))
    return columns


def _bare_name(heading: str) -> str:
    words = parse_heading(heading).words
    return " ".join(word for word in words if word not in IDLE_WORDS and not length_unit(word))


def point_columns(numbers: Numbers) -> list[int] | None:
    """Where x, y and z are in unnamed columns, or None if the columns are all heights.

    Lines of heights spread alike. Coordinates do not: z spreads far less than x or y.
    """
    rows = numbers[np.random.default_rng(0).integers(len(numbers), size=JUDGED_ROWS)]
    columns = np.flatnonzero(np.isfinite(rows).any(axis=0)).tolist()
    if columns and is_even_axis(numbers[:, columns[0]]):
        del columns[0]
    if len(columns) < 3:
        return None
    spreads = np.diff(np.nanpercentile(rows[:, columns], [15, 85], axis=0), axis=0)
    return None if spreads.max() <= ALIKE_RATIO * spreads.min() else columns[:3]


def _layout(file: InputFile) -> Layout:
    try:
        return sniff_layout(file)
    except CannotRead as refusal:
        if refusal.code != "not_a_table":
            raise
        raise not_a_scan(file, "it is not a table of numbers, a TIFF or a PLY file") from refusal


def _refuse_long_list(file: InputFile, layout: Layout) -> None:
    """Counting lines is quick, where reading that many points would take gigabytes."""
    if layout.sheet is None and file.path.stat().st_size > 6 * MAX_CLOUD_POINTS:
        with file.path.open("rb") as stream:
            refuse_over(MAX_CLOUD_POINTS, text.count_lines(stream) - layout.first_row, file)


def _full_width(file: InputFile, layout: Layout) -> int:
    """With the blank cells at each row's end, which the first rows across a round core all have."""
    if layout.sheet is None:
        rows = text.split_rows(file, text.read_head(file)[0], layout.separator)
    else:
        rows = islice(data_rows(file, layout), text.HEAD_LINES)
    lengths = [len(cells) for number, cells in rows if number >= layout.first_row]
    return max(layout.width, median_low(lengths or [0]))


def _refuse_words(file: InputFile, layout: Layout) -> None:
    """One bad cell is left for the table reader, which names its line."""
    rows = [cells[:WIDEST_LIST] for cells in layout.sample[:20]]
    wordy = sum(not all(looks_numeric(c) or has_no_value(c) for c in cells) for cells in rows)
    if 2 * wordy >= len(rows):
        raise not_a_scan(file, "its rows hold words or dates, and no columns are named x, y and z")


def _numbers(
    file: InputFile, layout: Layout, columns: list[int] | None, progress: Progress
) -> Numbers:
    blocks, rows = [], 0
    for block in numeric_blocks(file, layout, columns, progress):
        blocks.append(block)
        rows += len(block)
        if block.shape[1] > WIDEST_LIST:
            refuse_over(MAX_GRID_POINTS, rows * block.shape[1], file)
        else:
            refuse_over(MAX_CLOUD_POINTS, rows, file)
    if not blocks:
        raise not_a_scan(file, "it has no rows of numbers")
    return np.concatenate(blocks)


def _as_stated(file: InputFile, numbers: Numbers, stated: Stated) -> Numbers:
    """An ESRI grid gives its shape, and may break its rows over several lines."""
    if stated.no_data is not None:
        numbers[numbers == stated.no_data] = np.nan
    if not (stated.rows and stated.columns):
        return numbers
    shape = int(stated.rows), int(stated.columns)
    if numbers.size != shape[0] * shape[1]:
        cause = f"it holds {numbers.size:,} heights where its header has {shape[1]} × {shape[0]}"
        raise cut_short(file, cause)
    return numbers.reshape(shape)


def _cloud(file: InputFile, points: Numbers, layout: Layout, columns: list[int]) -> Cloud:
    stated = stated_above(layout)
    _refuse_miscount(file, layout, points.shape[1])
    headings = dict(enumerate(layout.header or []))
    x_unit, y_unit, z_unit = (
        length_unit(parse_heading(headings.get(column, "")).unit) for column in columns
    )
    points = np.ascontiguousarray(points)
    points[1] *= unit_ratio(y_unit, x_unit)
    if stated.no_data is not None:
        points[2, points[2] == stated.no_data] = np.nan
    return Cloud(points, x_unit or y_unit or stated.xy_unit, z_unit or stated.unit)


def _refuse_miscount(file: InputFile, layout: Layout, count: int) -> None:
    """A PTS file opens with its number of points."""
    match layout.preamble:
        case [[stated]] if file.suffix == ".pts" and stated.isdecimal() and count < float(stated):
            raise cut_short(file, f"it holds {count:,} of its {stated[:15]} points")
