"""Missing points: which lie within the scanned area, and linear interpolation over them."""

import numpy as np

from workers.texture.mpd import fill_gaps
from workers.texture.surface.height_map import Flags, Heights, row_blocks


def outline_of(known: Flags) -> Flags:
    """The scanned area. The corners around a round core are outside it, and are not holes."""
    return _between_known(known) | _between_known(known.T).T


def fill_holes(heights_mm: Heights) -> None:
    """In place: along each row, and across rows where a row has no point on one side."""
    gaps = np.isnan(heights_mm)
    if not gaps.any():
        return
    _interpolate(heights_mm, gaps)
    across = _between_known(~gaps.T) & ~_between_known(~gaps).T
    across[:, gaps.all(axis=1)] = True
    _interpolate(heights_mm.T, across)


def _interpolate(heights_mm: Heights, gaps: Flags) -> None:
    for rows in row_blocks(heights_mm):
        if gaps[rows].any():
            heights_mm[rows] = fill_gaps(heights_mm[rows].astype(float), gaps[rows])


def _between_known(known: Flags) -> Flags:
    along = np.arange(known.shape[1])
    first = np.where(known.any(axis=1), known.argmax(axis=1), along.size)
    last = along.size - 1 - known[:, ::-1].argmax(axis=1)
    return (along >= first[:, None]) & (along <= last[:, None])
