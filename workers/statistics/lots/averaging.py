"""Values along a lot, averaged so that no stretch of a track counts twice.

Distances are whole millimetres from the lot's start, so that ends which meet are equal.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

# Of an averaging length, as ISO 13473-1 asks of a profile's segments.
LEAST_FILLED = 0.5


class Pieces(NamedTuple):
    """Each is a stretch of one track, in one averaging length, from one of the rows given."""

    row: np.ndarray
    # Counts through the tracks: track × lengths in the lot + length.
    slot: np.ndarray
    from_mm: np.ndarray
    to_mm: np.ndarray

    def where(self, kept: np.ndarray) -> "Pieces":
        return Pieces(*(column[kept] for column in self))


def averaging_edges(lot_mm: int, averaging_mm: int) -> np.ndarray:
    """A remainder under half a length joins the last whole one."""
    count = max(int(lot_mm / averaging_mm + 0.5), 1)
    return np.append(np.arange(count) * averaging_mm, lot_mm)


def share_out(
    track: np.ndarray,
    from_mm: np.ndarray,
    to_mm: np.ndarray,
    edges_mm: np.ndarray,
    retests: Iterable[tuple[np.ndarray, np.ndarray]] = (),
) -> Pieces:
    """Gives each stretch to the first row that covers it. Lengths too thinly covered get none.

    Each retest is its own rows and the rows that it replaces. It takes stretches from those alone.
    """
    lot_mm, tracks = int(edges_mm[-1]), int(track.max()) + 1
    slots_mm = np.append(np.add.outer(np.arange(tracks) * lot_mm, edges_mm[:-1]), tracks * lot_mm)
    starts_mm, ends_mm = from_mm + track * lot_mm, to_mm + track * lot_mm
    cuts_mm = np.sort(np.concatenate([starts_mm, ends_mm, slots_mm]))
    cuts_mm = cuts_mm[np.append(True, cuts_mm[1:] > cuts_mm[:-1])]
    first, last = cuts_mm.searchsorted(starts_mm), cuts_mm.searchsorted(ends_mm)
    owner = _first_over(first, last)
    for own, replaced in retests:
        heir = _first_over(first[own], last[own])
        taken = np.flatnonzero((heir < len(own)) & np.isin(owner[: len(heir)], replaced))
        owner[taken] = own[heir[taken]]
    cell = np.flatnonzero(owner < len(track))
    row, shift_mm = owner[cell], track[owner[cell]] * lot_mm
    slot = slots_mm.searchsorted(cuts_mm[cell], "right") - 1
    pieces = Pieces(row, slot, cuts_mm[cell] - shift_mm, cuts_mm[cell + 1] - shift_mm)
    filled_mm = np.bincount(slot, pieces.to_mm - pieces.from_mm, len(slots_mm) - 1)
    return pieces.where((filled_mm >= LEAST_FILLED * np.diff(slots_mm))[slot])


def _first_over(first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """For each cell, the first row whose cells include it, or the number of rows."""
    spans = last - first
    row = np.repeat(np.arange(len(first)), spans)
    cell = np.arange(len(row)) + np.repeat(first - (np.cumsum(spans) - spans), spans)
    owner = np.full(last.max(), len(first))
    np.minimum.at(owner, cell, row)
    return owner


def gaps(from_mm: np.ndarray, to_mm: np.ndarray, lot_mm: int) -> list[tuple[int, int]]:
    """The stretches of the lot that none of these covers."""
    order = np.argsort(from_mm, kind="stable")
    reached_mm = np.append(0, np.maximum.accumulate(to_mm[order]))
    next_mm = np.append(from_mm[order], lot_mm)
    is_open = next_mm > reached_mm
    return list(zip(reached_mm[is_open].tolist(), next_mm[is_open].tolist(), strict=True))
