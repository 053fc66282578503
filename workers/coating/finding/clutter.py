"""What else lies on a tray: markers, tags, dirt, a marked circle, and the bench around it."""

import cv2
import numpy as np

from workers.coating.finding.masks import Mask, chosen, depth_px, regions
from workers.coating.finding.pieces import DIRT_SHARE, LEAST_RADIUS_PX, Piece, usual_stone

RAGGED = 1.2
# Of the photo's longer side.
WIDEST_LINE_SHARE = 0.012


def sort_out(pieces: list[Piece], plain: Mask) -> tuple[list[Piece], list[Piece]]:
    """The aggregate with its dirt, and everything else."""
    markers = _markers(pieces)
    rest = [piece for piece in pieces if piece not in markers]
    radius_px, _ = usual_stone([piece for piece in rest if not _is_ring(piece)])
    aggregate: list[Piece] = []
    others = list(markers)
    for piece in (part for each in rest for part in _without_lines(each, radius_px)):
        is_other = (
            _is_ring(piece)
            or _is_bench(piece, radius_px, plain)
            or _matches(piece, markers, radius_px)
        )
        (others if is_other else aggregate).append(piece)
    return aggregate, others


def without_dirt(pieces: list[Piece], stone_radius_px: float) -> list[Piece]:
    """Writing goes too: it is thinner than a stone and crooked, or in line with such letters."""
    thin = [piece for piece in pieces if piece.radius_px < 0.55 * stone_radius_px]
    letters = {piece for piece in thin if piece.solidity < 0.82}
    return [
        piece
        for piece in pieces
        if not (_is_speck(piece, stone_radius_px) or piece in letters or _in_line(piece, letters))
    ]


def _is_speck(piece: Piece, stone_radius_px: float) -> bool:
    share = DIRT_SHARE / 2 if piece.is_cut else DIRT_SHARE
    return piece.radius_px < max(LEAST_RADIUS_PX, share * stone_radius_px)


def _in_line(piece: Piece, letters: set[Piece]) -> bool:
    (rows, columns), height_px = piece.box, len(piece.mask)
    beside = (
        abs(each.box[0].start - rows.start) + abs(each.box[0].stop - rows.stop) < 0.15 * height_px
        and abs(each.box[1].start - columns.start) < 4 * height_px
        for each in letters
    )
    return sum(beside) >= 2


def _markers(pieces: list[Piece]) -> list[Piece]:
    """Tags and coins too. No stone is as true a rectangle, and only rounded gravel is as round."""
    solid = [piece for piece in pieces if piece.radius_px >= 8 and piece.solidity > 0.9]
    solid = [piece for piece in solid if piece.raggedness < 1.1]
    squares = [each for each in solid if each.squareness > 0.915 or _is_tilted_rectangle(each)]
    discs = [each for each in solid if _is_disc(each)]
    return squares + (discs if 2 * len(discs) < len(solid) - len(squares) else [])


def _is_disc(piece: Piece) -> bool:
    _, around_px = cv2.minEnclosingCircle(piece.outline)
    return cv2.contourArea(piece.outline) > 0.93 * np.pi * around_px**2


def _is_tilted_rectangle(piece: Piece) -> bool:
    """Four straight sides that meet nearly square, as a rectangle's do when seen at a slant."""
    corners = cv2.approxPolyDP(piece.outline, 1 + 0.05 * piece.radius_px, True)[:, 0]
    sides = (corners - np.roll(corners, 1, axis=0)).astype(float)
    lengths = np.hypot(*sides.T)
    sides = (sides / lengths[:, None])[lengths > 0.3 * piece.radius_px]
    turns = np.abs(np.sum(sides * np.roll(sides, 1, axis=0), axis=1))
    return (
        piece.radius_px > 14 and piece.squareness > 0.85 and len(sides) == 4 and turns.max() < 0.2
    )


def _matches(piece: Piece, markers: list[Piece], stone_radius_px: float) -> bool:
    """A worn or shadowed marker is known by its fellows, if they are not of the stones' size."""
    fellows = [each for each in markers if 0.75 < piece.area_px / each.area_px < 1.35]
    is_stone_sized = 0.75 < piece.radius_px / max(stone_radius_px, 1) < 1.35
    return bool(fellows) and piece.squareness > (0.88 if is_stone_sized else 0.8)


def _is_ring(piece: Piece) -> bool:
    spans = np.array(piece.mask.shape) / piece.frame
    return bool(spans.min() > 0.35 and piece.area_px < 0.2 * piece.hull_px)


def _is_bench(piece: Piece, stone_radius_px: float, plain: Mask) -> bool:
    """It runs off the photo, and is too large for a stone and too even for a heap."""
    if not piece.is_cut:
        return False
    spans = np.array(piece.mask.shape) / piece.frame
    is_large = spans.max() > 0.97 or piece.radius_px > 2.5 * stone_radius_px
    is_plain = plain[piece.box][piece.mask].mean() > 0.5
    return bool(is_large and (is_plain or piece.raggedness < RAGGED or piece.solidity < 0.4))


def _without_lines(piece: Piece, stone_radius_px: float) -> list[Piece]:
    """Frees the stones that lie against a marked circle or the rim of a dish."""
    if piece.solidity > 0.7 or not 0 < 6 * stone_radius_px < max(piece.mask.shape):
        return [piece]
    half_px = min(DIRT_SHARE * stone_radius_px, WIDEST_LINE_SHARE * max(piece.frame) / 2)
    thick = depth_px(piece.depth_px <= half_px) < half_px + 2
    labels, boxes = regions(piece.mask & ~thick)
    lengths_px = np.hypot(boxes[:, 2], boxes[:, 3])
    if not np.any(lengths_px[1:] > max(4 * stone_radius_px, 0.1 * max(piece.frame))):
        return [piece]
    return piece.parts(regions(piece.mask & ~chosen(labels, lengths_px > stone_radius_px))[0])
