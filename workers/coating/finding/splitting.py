"""Stones that touch, parted at the necks between them."""

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage.segmentation import watershed

from workers.coating.finding.masks import Labels, regions
from workers.coating.finding.pieces import DIRT_SHARE, Piece

# One stone is at least this convex.
SOLID = 0.965
# Two lobes are two stones if the neck is under this share of the smaller one's width.
NECK_SHARE = 0.8
# Basins are found where a stone's radius is about this, which is ample and quick.
RADIUS_PX = 14


def parted(piece: Piece, stone_radius_px: float) -> list[Piece]:
    if piece.solidity > SOLID:
        return [piece]
    step = max(1, int(stone_radius_px / RADIUS_PX))
    depths = cv2.GaussianBlur(piece.depth_px, (0, 0), 0.04 * stone_radius_px + 0.5)[::step, ::step]
    basins = _basins(depths)
    stones = _merged(basins, depths, DIRT_SHARE * stone_radius_px)[basins]
    height, width = piece.mask.shape
    labels = stones.repeat(step, axis=0).repeat(step, axis=1)[:height, :width] * piece.mask
    return piece.parts(labels)


def _basins(depths: NDArray[np.float32]) -> Labels:
    inside = depths > 0
    peaks, _ = regions((depths == cv2.dilate(depths, np.ones((3, 3), np.uint8))) & inside)
    return watershed(-depths, peaks, mask=inside, connectivity=2)


def _necks(basins: Labels, depths: NDArray[np.float32]) -> list[tuple[int, int, float]]:
    """Each pair of neighbours with the depth of the pass between them, the deepest first."""
    first = np.concatenate([basins[:-1].ravel(), basins[:, :-1].ravel()])
    second = np.concatenate([basins[1:].ravel(), basins[:, 1:].ravel()])
    passes = np.concatenate([depths[:-1].ravel(), depths[:, :-1].ravel()])
    meet = np.flatnonzero((first != second) & (first > 0) & (second > 0))
    meet = meet[np.argsort(-passes[meet], kind="stable")]
    return list(
        zip(first[meet].tolist(), second[meet].tolist(), passes[meet].tolist(), strict=True)
    )


def _merged(basins: Labels, depths: NDArray[np.float32], least_radius_px: float) -> Labels:
    """For each basin, its stone."""
    owner = np.arange(basins.max() + 1, dtype=np.int32)
    peak = np.zeros(len(owner), np.float32)
    np.maximum.at(peak, basins.ravel(), depths.ravel())
    for first, second, neck_px in _necks(basins, depths):
        lower, higher = sorted((owner[first], owner[second]), key=peak.__getitem__)
        is_lobe = neck_px < NECK_SHARE * peak[lower] and peak[lower] > least_radius_px
        if lower != higher and not is_lobe:
            owner[owner == lower] = higher
    return np.unique(owner, return_inverse=True)[1].astype(np.int32)
