"""From a photo to numbered stones, or to the area of a loose mix."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workers.coating.figures import StoneIds
from workers.coating.finding.clutter import RAGGED, sort_out, without_dirt
from workers.coating.finding.foreground import foreground
from workers.coating.finding.masks import Mask, resized, shrunk
from workers.coating.finding.pieces import Piece, pieces_of, usual_stone
from workers.coating.finding.sheet import Sheet
from workers.coating.finding.splitting import parted
from workers.coating.lighting import Pixels

# Beside a heap, a whole stone is as small as dirt is beside a stone.
LEAST_GRAIN_PX = 6


@dataclass(frozen=True)
class Aggregate:
    with_dirt: list[Piece]
    # Markers, tags and whatever lies beyond the sheet.
    others: list[Piece]
    frame: tuple[int, ...]

    @cached_property
    def stone_radius_px(self) -> float:
        return usual_stone(self.with_dirt)[0]

    @cached_property
    def pieces(self) -> list[Piece]:
        return without_dirt(self.with_dirt, self.stone_radius_px)

    @cached_property
    def grains(self) -> list[Piece]:
        """The pieces of a loose mix."""
        large = set(self.pieces)
        return [each for each in self.with_dirt if each in large or each.radius_px > LEAST_GRAIN_PX]

    @cached_property
    def stones(self) -> list[Piece]:
        usual = usual_stone(self.with_dirt)
        return [stone for piece in self.pieces for stone in parted(piece, *usual)]

    @cached_property
    def mask(self) -> Mask:
        return _painted(self.pieces, self.frame)

    @cached_property
    def occupied(self) -> Mask:
        """Wherever something hides the sheet."""
        return self.mask | _painted(self.others, self.frame)

    @cached_property
    def clumped_share(self) -> float:
        """The share of the area that could not be parted into single stones."""
        by_the_sheet = ~shrunk(self.mask, 1)
        most_px = 3.5 * np.median([stone.area_px for stone in self.stones])
        clumps = (it for it in self.stones if it.area_px > most_px or _is_clump(it, by_the_sheet))
        return sum(clump.area_px for clump in clumps) / int(self.mask.sum())


def _painted(pieces: list[Piece], frame: tuple[int, ...]) -> Mask:
    mask = np.zeros(frame, np.bool_)
    for piece in pieces:
        mask[piece.box] |= piece.mask
    return mask


def _is_clump(stone: Piece, by_the_sheet: Mask) -> bool:
    """It has no stone's shape, or is so hemmed in that its outline is a guess."""
    x, y = stone.outline.T
    is_buried = by_the_sheet[stone.box][y, x].mean() < 0.45 and not stone.is_cut
    return is_buried or stone.solidity < 0.8 or stone.raggedness > RAGGED


def find_aggregate(photo: Pixels, sheet: Sheet, lights: int = 1) -> Aggregate:
    pieces = pieces_of(foreground(photo, sheet, lights))
    return Aggregate(*sort_out(pieces, resized(sheet.plain, photo.shape)), photo.shape[:2])


def masked_aggregate(mask: Mask) -> Aggregate:
    return Aggregate(pieces_of(mask), [], mask.shape)


def numbered(pieces: list[Piece], frame: tuple[int, ...]) -> StoneIds:
    """Whole stones come first, from the top down, so that their numbers have no gaps."""
    ids = np.zeros(frame, np.uint16)
    for number, piece in enumerate(sorted(pieces, key=_place), 1):
        ids[piece.box][piece.mask] = number
    return ids


def _place(piece: Piece) -> tuple[bool, int, int]:
    rows, columns = piece.box
    return piece.is_cut, rows.start + rows.stop, columns.start
