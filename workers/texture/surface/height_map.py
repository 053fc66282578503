"""Heights on a regular grid: what every areal method hands to the analysis."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Heights = NDArray[np.floating]
Flags = NDArray[np.bool_]

BLOCK_CELLS = 100_000
SAMPLE_SIZE = 200_000


@dataclass(frozen=True)
class HeightMap:
    """x runs along a row and y down a column. NaN is a missing point. Up is positive."""

    heights_mm: Heights
    spacing_mm: float
    row_spacing_mm: float

    @property
    def x_mm(self) -> Heights:
        return np.arange(self.heights_mm.shape[1]) * float(self.spacing_mm)

    @property
    def y_mm(self) -> Heights:
        return np.arange(self.heights_mm.shape[0]) * float(self.row_spacing_mm)

    def transposed(self) -> "HeightMap":
        return HeightMap(self.heights_mm.T, self.row_spacing_mm, self.spacing_mm)

    def with_heights(self, heights_mm: Heights) -> "HeightMap":
        return HeightMap(heights_mm, self.spacing_mm, self.row_spacing_mm)


def row_blocks(heights: Heights) -> Iterator[slice]:
    """Runs of rows small enough for their working copies to stay in the processor's cache."""
    step = max(1, BLOCK_CELLS // heights.shape[1])
    return (slice(start, start + step) for start in range(0, len(heights), step))


def sample_of(heights: Heights) -> Heights:
    """Enough heights for percentiles. Random, as a stride could fall in step with grooves."""
    if heights.size > SAMPLE_SIZE:
        heights = heights.flat[np.random.default_rng(0).integers(heights.size, size=SAMPLE_SIZE)]
    return heights[np.isfinite(heights)]
