"""One photo per light, fused as in the paper's section 3."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Levels = NDArray[np.float32]

PERCENTILE, UPPER_PERCENTILE = 30, 65
# Small enough for the running sums to stay in the processor's cache.
STRIP_VALUES = 1 << 15


@dataclass(frozen=True)
class Fused:
    """Each image has the frames' shape, and levels from 0 to 255."""

    # No shadows, so it is the one for outlines.
    maximum: Pixels
    # No glare. The paper calls it the average image.
    percentile: Levels
    minimum: Pixels
    deviation: Levels
    frame_count: int
    # In whole levels. It shows a sloping face lit, and is still below the glare.
    upper: Pixels

    @cached_property
    def photo(self) -> Pixels:
        """The percentile image in whole levels, which for one frame is that frame."""
        if self.frame_count == 1:
            return self.maximum
        return np.rint(self.percentile).astype(np.uint8)


def fuse(frames: Sequence[Pixels]) -> Fused:
    """Equal to NumPy's max, percentile, min and std over the frames, in any order."""
    shape = frames[0].shape
    if len(frames) == 1:
        only = frames[0]
        return Fused(only, only.astype(np.float32), only, np.zeros(shape, np.float32), 1, only)
    maximum, minimum, upper = (np.empty(shape, np.uint8) for _ in range(3))
    percentile, deviation = np.empty(shape, np.float32), np.empty(shape, np.float32)
    step = max(1, STRIP_VALUES // frames[0][0].size)
    for top in range(0, shape[0], step):
        rows = slice(top, top + step)
        strips = np.stack([frame[rows] for frame in frames])
        _sort(strips)
        maximum[rows], minimum[rows] = strips[-1], strips[0]
        deviation[rows] = _deviation(strips)
        percentile[rows] = _percentile(strips, PERCENTILE)
        upper[rows] = np.rint(_percentile(strips, UPPER_PERCENTILE))
    return Fused(maximum, percentile, minimum, deviation, len(frames), upper)


def _sort(strips: Pixels) -> None:
    """By odd-even transposition of whole strips: far quicker than sorting each pixel's levels."""
    for turn in range(len(strips)):
        first, second = strips[turn % 2 : -1 : 2], strips[turn % 2 + 1 :: 2]
        lower = np.minimum(first, second)
        np.maximum(first, second, out=second)
        first[:] = lower


def _deviation(strips: Pixels) -> Levels:
    """Whole numbers keep the sums exact, whatever their order."""
    count = len(strips)
    total = strips.sum(axis=0, dtype=np.uint32)
    squares = np.square(strips, dtype=np.uint16).sum(axis=0, dtype=np.uint32)
    return np.sqrt((count * squares - total * total).astype(np.float32)) / np.float32(count)


def _percentile(ranked: Pixels, percent: int) -> Levels:
    below, share = divmod((len(ranked) - 1) * percent, 100)
    return ranked[below] + (ranked[below + 1] - ranked[below]) * np.float32(share / 100)
