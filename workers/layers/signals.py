"""Means and runs of an evenly sampled signal."""

import numpy as np
from numpy.typing import NDArray

from workers.layers.motion import Signal


def means_between(values: np.ndarray, borders: Signal) -> Signal:
    """Borders are counted in samples, and may fall within one."""
    totals = np.append(0, values.cumsum(dtype=float))
    sums = np.diff(np.interp(borders, np.arange(len(totals)), totals))
    return sums / np.maximum(np.diff(borders), 1e-9)


def marked_runs(marked: NDArray[np.bool_]) -> NDArray[np.intp]:
    """A row for each run: its first sample, and the one after its last."""
    return np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)


def moving_mean(values: np.ndarray, count: int) -> NDArray[np.float64]:
    """Over an odd count of rows. The ends are continued by turning the values about them."""
    pads = [(count // 2 + 1, count // 2), *[(0, 0)] * (values.ndim - 1)]
    total = np.cumsum(np.pad(values, pads, "reflect", reflect_type="odd"), axis=0)
    return (total[count:] - total[:-count]) / count
