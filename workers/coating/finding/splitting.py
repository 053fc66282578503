"""Stones that touch, parted at the necks between them."""

import cv2
import numpy as np
from skimage.segmentation import watershed

from workers.coating.finding.masks import Floats, Labels, regions
from workers.coating.finding.pieces import DIRT_SHARE, Piece

# One stone is at least this convex.
SOLID = 0.965
# Two lobes are two stones if the neck is under a share of the smaller one's width. The more
# usual stones they would hold together, the slighter the neck need be.
USUAL_STONES, NECK_SHARES = (0.8, 1.3, 2.0), (0.72, 0.85, 0.97)
LEAST_STONE_SHARE = 0.18
# Basins are found where a stone's radius is about this, which is ample and quick.
RADIUS_PX = 14


def parted(piece: Piece, stone_radius_px: float, stone_area_px: float) -> list[Piece]:
    if piece.solidity > SOLID:
        return [piece]
    step = max(1, int(stone_radius_px / RADIUS_PX))
    depths = cv2.GaussianBlur(piece.depth_px, (0, 0), 0.04 * stone_radius_px + 0.5)[::step, ::step]
    basins = _basins(depths)
    stones = _merged(basins, depths, DIRT_SHARE * stone_radius_px, stone_area_px / step**2)[basins]
    height, width = piece.mask.shape
    labels = stones.repeat(step, axis=0).repeat(step, axis=1)[:height, :width] * piece.mask
    return piece.parts(labels)


def _basins(depths: Floats) -> Labels:
    inside = depths > 0
    peaks, _ = regions((depths == cv2.dilate(depths, np.ones((3, 3), np.uint8))) & inside)
    return watershed(-depths, peaks, mask=inside, connectivity=2)


def _necks(basins: Labels, depths: Floats) -> list[tuple[int, int, float]]:
    """Each pair of neighbours with the depth of the pass between them, the deepest first."""
    first = np.concatenate([basins[:-1].ravel(), basins[:, :-1].ravel()])
    second = np.concatenate([basins[1:].ravel(), basins[:, 1:].ravel()])
    passes = np.concatenate([depths[:-1].ravel(), depths[:, :-1].ravel()])
    meet = np.flatnonzero((first != second) & (first > 0) & (second > 0))
    meet = meet[np.argsort(-passes[meet], kind="stable")]
    pairs = (
        np.minimum(first, second)[meet] * (int(basins.max()) + 1) + np.maximum(first, second)[meet]
    )
    meet = meet[np.sort(np.unique(pairs, return_index=True)[1])]
    return list(
        zip(first[meet].tolist(), second[meet].tolist(), passes[meet].tolist(), strict=True)
    )


def _merged(basins: Labels, depths: Floats, least_radius_px: float, usual_area: float) -> Labels:
    """For each basin, its stone."""
    owner = np.arange(basins.max() + 1, dtype=np.int32)
    peak = np.zeros(len(owner), np.float32)
    np.maximum.at(peak, basins.ravel(), depths.ravel())
    held = np.bincount(basins.ravel()) / usual_area
    for first, second, neck_px in _necks(basins, depths):
        lower, higher = sorted((owner[first], owner[second]), key=peak.__getitem__)
        together = held[lower] + held[higher]
        widest_px = np.interp(together, USUAL_STONES, NECK_SHARES) * peak[lower]
        is_sliver = peak[lower] < least_radius_px or held[lower] < LEAST_STONE_SHARE
        if lower != higher and (neck_px > widest_px or is_sliver):
            owner[owner == lower], held[higher] = higher, together
    return np.unique(owner, return_inverse=True)[1].astype(np.int32)
