"""False readings: points that stand apart from their neighbours, or from the whole surface."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from workers.texture.surface.height_map import Flags, HeightMap, Heights, row_blocks, sample_of

# Points on each side of a spike. A median of five sees through one or two false readings.
NARROW_REACH = 2
# On a fine scan one glint spoils many points, so a second pass looks this far each way.
WIDE_REACH_MM = 0.4
WIDEST_REACH = 25
NOISE_MULTIPLE = 6
# Rows further apart than this many columns say too little about each other.
MOST_ASPECT = 2
DEEPEST_VOID_MM = 30.0


def remove_spikes(surface: HeightMap, spike_factor: float, noise_mm: float) -> None:
    """In place, leaving NaN. Rows must be the finer direction.

    Medians keep a step, and a spike must stand out across rows too, which keeps narrow grooves.
    """
    wide = int(np.clip(WIDE_REACH_MM / surface.spacing_mm, NARROW_REACH, WIDEST_REACH))
    for reach in sorted({NARROW_REACH, wide}):
        # The tip of a V with the spike factor for its slope stands this far from its median.
        least_mm = max(spike_factor * surface.spacing_mm * reach / 2, NOISE_MULTIPLE * noise_mm)
        for block in row_blocks(surface.heights_mm):
            rows, columns = np.nonzero(_apart_along(surface.heights_mm[block], reach, least_mm))
            rows += block.start
            if surface.row_spacing_mm <= MOST_ASPECT * surface.spacing_mm:
                apart = _apart_across(surface.heights_mm, rows, columns, reach, least_mm / 2)
                rows, columns = rows[apart], columns[apart]
            surface.heights_mm[rows, columns] = np.nan


def remove_strays(heights_mm: Heights, spike_factor: float) -> None:
    """In place: patches too wide for a median, but far above the stones or below any void."""
    low_mm, high_mm = np.percentile(sample_of(heights_mm), [5, 95])
    top_mm = high_mm + max(1.5 * (high_mm - low_mm), 2 * spike_factor)
    bottom_mm = low_mm - max(3 * (high_mm - low_mm), DEEPEST_VOID_MM)
    heights_mm[(heights_mm > top_mm) | (heights_mm < bottom_mm)] = np.nan


def _apart_along(heights_mm: Heights, reach: int, least_mm: float) -> Flags:
    """Holes are skipped, not filled, since filling would widen a spike that stands beside one."""
    padded = np.pad(heights_mm, ((0, 0), (reach, reach)), mode="reflect")
    known = ~np.isnan(padded)
    apart = np.zeros(padded.shape, dtype=bool)
    line = padded[known]
    if line.size > 2 * reach:
        apart[known] = np.abs(line - median_filter(line, 2 * reach + 1, mode="mirror")) >= least_mm
    return apart[:, reach:-reach]


def _apart_across(
    heights_mm: Heights,
    rows: NDArray[np.intp],
    columns: NDArray[np.intp],
    reach: int,
    least_mm: float,
) -> Flags:
    """A point on a groove or a ridge is like most of the rows around it."""
    mirrored = np.pad(np.arange(len(heights_mm)), reach, mode="reflect")
    window = heights_mm[mirrored[rows[:, None] + np.arange(2 * reach + 1)], columns[:, None]]
    alike = np.abs(window - heights_mm[rows, columns, None]) < least_mm
    return np.count_nonzero(alike, axis=1) <= reach
