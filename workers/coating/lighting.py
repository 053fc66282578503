"""One photo per light, fused as in the paper's section 3."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Levels = NDArray[np.float32]

PERCENTILE = 30
# Small enough for the running sums to stay in the processor's cache.
STRIP_VALUES = 1 << 17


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
        return Fused(only, only.astype(np.float32), only, np.zeros(shape, np.float32), 1)
    maximum, minimum = np.empty(shape, np.uint8), np.empty(shape, np.uint8)
    percentile, deviation = np.empty(shape, np.float32), np.empty(shape, np.float32)
    step = max(1, STRIP_VALUES // frames[0][0].size)
    for top in range(0, shape[0], step):
        rows = slice(top, top + step)
        strips = np.stack([frame[rows] for frame in frames])
        maximum[rows], minimum[rows] = strips.max(axis=0), strips.min(axis=0)
        deviation[rows] = _deviation(strips)
        percentile[rows] = _percentile(strips)
    return Fused(maximum, percentile, minimum, deviation, len(frames))


def _deviation(strips: Pixels) -> Levels:
    """Whole numbers keep the sums exact, whatever their order."""
    count = len(strips)
    total = strips.sum(axis=0, dtype=np.uint32)
    squares = np.square(strips, dtype=np.uint16).sum(axis=0, dtype=np.uint32)
    return np.sqrt((count * squares - total * total).astype(np.float32)) / np.float32(count)


def _percentile(strips: Pixels) -> Levels:
    """Sorts the lowest ranks in place, whole strips at a time: far quicker than pixel by pixel."""
    below, share = divmod((len(strips) - 1) * PERCENTILE, 100)
    for rank in range(below + 2):
        for other in strips[rank + 1 :]:
            lower = np.minimum(strips[rank], other)
            np.maximum(strips[rank], other, out=other)
            strips[rank] = lower
    return strips[below] + (strips[below + 1] - strips[below]) * np.float32(share / 100)
