"""Areal parameters of a cleaned surface."""

import math

import cv2
import numpy as np
from scipy.special import entr

from workers.images import regridded
from workers.texture.surface.cleaning import CleanSurface
from workers.texture.surface.height_map import Heights, row_blocks

F8_PITCH_MM = 0.5
F8_LEVELS = 256
# Resampling lines that are metres apart to the f8 pitch would only invent heights.
F8_COARSEST_MM = 5.0


def central_moments(surface: CleanSurface) -> tuple[float, float, float, float]:
    """The means of |z|, z², z³ and z⁴. Levelling has left the mean height at zero."""
    sums = np.zeros(4)
    for rows in row_blocks(surface.map.heights_mm):
        z = surface.map.heights_mm[rows][surface.inside[rows]].astype(float)
        squares = z * z
        sums += np.abs(z).sum(), squares.sum(), (squares * z).sum(), (squares * squares).sum()
    first, second, third, fourth = (sums / np.count_nonzero(surface.inside)).tolist()
    return first, second, third, fourth


def peak_mm(surface: CleanSurface) -> float:
    """The highest point above the mean plane, which is also the mean depth below that point."""
    return float(surface.map.heights_mm.max(where=surface.inside, initial=0))


def sum_entropy(surface: CleanSurface) -> float | None:
    """Haralick's f8, over pairs of neighbours in a column (distance 1, 90°), in natural units."""
    spacings_mm = surface.map.spacing_mm, surface.map.row_spacing_mm
    if max(spacings_mm) > F8_COARSEST_MM:
        return None
    rows, columns = surface.inside.shape
    size = (
        max(1, round(columns * spacings_mm[0] / F8_PITCH_MM)),
        max(1, round(rows * spacings_mm[1] / F8_PITCH_MM)),
    )
    heights_mm, inside = resampled(surface, *size)
    pairs = inside[1:] & inside[:-1]
    if not pairs.any():
        return None
    low_mm, range_mm = heights_mm[inside].min(), np.ptp(heights_mm[inside])
    scaled = (heights_mm - low_mm) * (F8_LEVELS / (range_mm or math.inf))
    levels = scaled.clip(0, F8_LEVELS - 1).astype(np.int16)
    counts = np.bincount((levels[1:] + levels[:-1])[pairs])
    return float(entr(counts / counts.sum()).sum())


def resampled(surface: CleanSurface, columns: int, rows: int) -> tuple[Heights, np.ndarray]:
    """Heights on another grid over the same area, and which of them are inside the outline."""
    mask = surface.inside.view(np.uint8) * np.uint8(255)
    inside = regridded(mask, columns, rows, cv2.INTER_LINEAR) > 127
    return regridded(surface.map.heights_mm, columns, rows, cv2.INTER_LINEAR), inside
