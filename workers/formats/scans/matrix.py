"""A matrix of heights, less the row and column of positions that may border it."""

import math
import re

import numpy as np

from workers.formats.cells import has_no_value, looks_numeric, parse_number
from workers.formats.headers import parse_heading
from workers.formats.layout import Layout
from workers.formats.scans.preamble import Stated, length_unit
from workers.formats.scans.shapes import Grid, Numbers
from workers.formats.text import WHITESPACE

# Positions printed with few decimals stray this far from even, in steps.
UNEVENNESS = 0.35


def grid_of(numbers: Numbers, layout: Layout, labels: list[str] | None, stated: Stated) -> Grid:
    """`labels` is a first row that was kept out of `numbers` for the word in its corner."""
    x_step = y_step = xy_unit = None
    heights = numbers if stated.columns else _without_empty_sides(numbers)
    if not stated.columns and min(heights.shape) > 2:
        if _is_axis(heights[0, 1:], heights[1:3, 1:]):
            x_step, heights = _step(heights[0, 1:]), heights[1:]
        elif above := labels or _row_above(layout):
            x_step = _step(_positions(above[1:], layout.decimal_comma))
            xy_unit = length_unit(parse_heading(labels[0]).unit) if labels else None
        if _is_axis(heights[:, 0], heights[:, 1:3].T):
            y_step, heights = _step(heights[:, 0]), heights[:, 1:]
            if layout.header:
                xy_unit = length_unit(parse_heading(layout.header[0]).unit)
    if x_step or y_step:
        return Grid(heights, x_step, y_step, xy_unit or stated.xy_unit, stated.unit)
    x_step, y_step = stated.x_step, stated.y_step
    if stated.extent:
        x_step, y_step = np.divide(stated.extent, heights.shape[::-1]).tolist()
    return Grid(heights, x_step, y_step, stated.xy_unit, stated.unit)


def label_row(layout: Layout) -> list[str] | None:
    """A first row of positions whose corner is a word, such as "y/x", or was lost among spaces."""
    cells = layout.sample[0]
    if layout.separator == WHITESPACE and not cells[-1]:
        cells = ["", *cells[:-1]]
    elif looks_numeric(cells[0]) or has_no_value(cells[0]):
        return None
    return cells if is_even_axis(_positions(cells[1:], layout.decimal_comma)) else None


def is_even_axis(values: Numbers) -> bool:
    return _even_step(values) is not None


def _even_step(values: Numbers) -> float | None:
    if not _is_ordered(values):
        return None
    at = np.flatnonzero(~np.isnan(values))
    step = float(values[at[-1]] - values[at[0]]) / (at[-1] - at[0])
    strays = np.abs(values[at] - values[at[0]] - step * (at - at[0]))
    return abs(float(step)) if strays.max() < UNEVENNESS * abs(step) else None


def _is_axis(edge: Numbers, neighbours: Numbers) -> bool:
    """The edge of a smooth, tilted surface rises evenly too, but so do the lines beside it."""
    if len(neighbours) < 2 or not _is_ordered(edge):
        return False
    known = np.isfinite(neighbours).all(axis=0) & np.isfinite(edge)
    if known.sum() < 3:
        return is_even_axis(edge)
    first, second = neighbours[:, known]
    apart = _spread(edge[known] - first)
    return apart > 0.5 * _spread(edge[known]) and apart > 2 * _spread(first - second)


def _is_ordered(values: Numbers) -> bool:
    """A few positions may be blank."""
    rises = np.diff(values[~np.isnan(values)])
    return rises.size >= max(2, 0.9 * values.size - 1) and bool(
        (rises > 0).all() or (rises < 0).all()
    )


def _spread(values: Numbers) -> float:
    return float(np.ptp(np.percentile(values, [25, 75])))


def _step(positions: Numbers) -> float | None:
    """None for uneven positions, and for 0, 1, 2…, which only number the lines."""
    step = _even_step(positions)
    return None if step == 1 and positions[0] in (0, 1) else step


def _row_above(layout: Layout) -> list[str] | None:
    """With spaces between cells, an empty corner leaves the row of positions one cell short."""
    last = layout.preamble[-1] if layout.preamble else []
    return ["", *last] if len(last) == layout.width - 1 else None


def _positions(cells: list[str], decimal_comma: bool) -> Numbers:
    numbers = (parse_number(re.sub(r"^[xX]\s*=?", "", cell), decimal_comma) for cell in cells)
    return np.array([math.nan if number is None else number for number in numbers])


def _without_empty_sides(numbers: Numbers) -> Numbers:
    """A spreadsheet's table may begin in column B, and rows may end with a separator."""
    filled = np.flatnonzero(np.isfinite(numbers).any(axis=0))
    return numbers[:, filled[0] : filled[-1] + 1] if filled.size else numbers
