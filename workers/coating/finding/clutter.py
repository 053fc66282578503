"""What else lies on a tray: markers, tags, dirt, a marked circle, and the bench around it."""

import cv2
import numpy as np

from workers.coating.finding.masks import opened, regions
from workers.coating.finding.pieces import DIRT_SHARE, LEAST_RADIUS_PX, Piece, usual_stone

RAGGED = 1.2


def sort_out(pieces: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """The aggregate with its dirt, and everything else."""
    markers = [piece for piece in pieces if is_cut_to_shape(piece)]
    rest = [piece for piece in pieces if piece not in markers]
    stone_radius_px, _ = usual_stone([piece for piece in rest if not _is_ring(piece)])
    aggregate, others = [], list(markers)
    for piece in rest:
        if _is_bench(piece, stone_radius_px) or _matches(piece, markers, stone_radius_px):
            others.append(piece)
        elif _is_ring(piece):
            aggregate += _stones_on(piece, stone_radius_px)
        else:
            aggregate.append(piece)
    return aggregate, others


def is_dirt(piece: Piece, stone_radius_px: float) -> bool:
    share = DIRT_SHARE / 2 if piece.is_cut else DIRT_SHARE
    return piece.radius_px < max(LEAST_RADIUS_PX, share * stone_radius_px)


def is_cut_to_shape(piece: Piece) -> bool:
    """A marker, tag, ruler or coin: no crushed stone is as true a rectangle or circle."""
    if piece.radius_px < 8:
        return False
    _, around_px = cv2.minEnclosingCircle(piece.outline)
    is_round = cv2.contourArea(piece.outline) > 0.93 * np.pi * around_px**2
    is_solid = piece.solidity > 0.9
    return is_solid and (is_round or piece.squareness > 0.915 or _is_tilted_rectangle(piece))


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


def _is_bench(piece: Piece, stone_radius_px: float) -> bool:
    """It runs off the photo, and is too large for a stone and too even-edged for a heap."""
    if not piece.is_cut:
        return False
    spans = np.array(piece.mask.shape) / piece.frame
    is_large = spans.max() > 0.97 or piece.radius_px > 3 * stone_radius_px
    return bool(is_large and (piece.raggedness < RAGGED or piece.solidity < 0.4))


def _stones_on(ring: Piece, stone_radius_px: float) -> list[Piece]:
    """Those that lie against a marked circle or the rim of a dish."""
    if not stone_radius_px:
        return []
    labels, _ = regions(opened(ring.mask, round(DIRT_SHARE * stone_radius_px)))
    parts = ring.parts(labels)
    return [part for part in parts if part.solidity > 0.6 and part.area_px < 40 * part.radius_px**2]
