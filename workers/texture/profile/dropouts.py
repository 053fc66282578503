"""Numbers that a laser writes in place of a height."""

import numpy as np

from workers.texture.mpd import Floats, fill_gaps

MARKERS = np.unique(
    [float(f"{'9' * whole}.{'9' * decimals}") for whole in range(2, 8) for decimals in range(5)]
    + [32767, 32768, 65535]
)
BEYOND_ANY_ROAD = 1e9
# A height may happen to equal a marker, but then it lies close to its neighbours.
MARKER_LEAP_MM = 5.0
# No texture has a wall this high.
CLIFF_MM = 25.0


def blank_markers(line: Floats, own_marker: float | None, mm_per_unit: float = np.inf) -> None:
    """In place, and in the file's own unit. While that is unknown, every marker counts."""
    if own_marker is not None:
        line[line == own_marker] = np.nan
    sizes = np.abs(line)
    if not (sizes >= MARKERS[0]).any():
        return
    suspects = np.flatnonzero(np.isin(sizes, MARKERS) | (sizes > BEYOND_ANY_ROAD))
    values = line[suspects]
    line[suspects] = np.nan
    if suspects.size and not (gaps := np.isnan(line)).all():
        true = np.abs(values - fill_gaps(line, gaps)[suspects]) < MARKER_LEAP_MM / mm_per_unit
        line[suspects[true]] = values[true]


def blank_plateaus(line_mm: Floats) -> None:
    """In place. One value, repeated between two cliffs, is a marker whatever its number."""
    steps_mm = np.diff(line_mm)
    cliffs = np.flatnonzero(np.abs(steps_mm) > CLIFF_MM)
    if not cliffs.size and steps_mm.any():
        return
    starts, ends = np.append(0, cliffs + 1), np.append(cliffs + 1, line_mm.size)
    if line_mm.size:
        level = np.minimum.reduceat(line_mm, starts) == np.maximum.reduceat(line_mm, starts)
        line_mm[np.repeat(level & (ends - starts > 1), ends - starts)] = np.nan
