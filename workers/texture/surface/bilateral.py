"""The bilateral filter, scaled to the scan's own noise so that a clean scan passes unchanged."""

import math

import cv2
import numpy as np

from workers.texture.surface.height_map import SAMPLE_SIZE, HeightMap, Heights, row_blocks

# Well under the 2.4 mm below which ISO 13473-1 discards texture anyway.
SIGMA_MM = 0.35
WIDEST_SIGMA_POINTS = 2.5
NARROWEST_SIGMA_POINTS = 0.4
NOISE_MULTIPLE = 3
LEAST_NOISE_MM = 1e-4
MAD_PER_SD = 0.6745


def noise_mm_of(heights_mm: Heights) -> float:
    """From fourth differences along rows, which ignore texture. Their median ignores edges."""
    rows = heights_mm[:: max(1, heights_mm.size // SAMPLE_SIZE)]
    differences = np.abs(np.diff(rows, n=4))
    differences = differences[~np.isnan(differences)]
    if not differences.size:
        return 0.0
    return float(np.median(differences)) / MAD_PER_SD / math.sqrt(math.comb(8, 4))


def remove_noise(surface: HeightMap, noise_mm: float) -> None:
    """In place, one direction after the other, each with its own spacing."""
    for lines in (surface, surface.transposed()):
        sigma = min(SIGMA_MM / lines.spacing_mm, WIDEST_SIGMA_POINTS)
        if sigma < NARROWEST_SIGMA_POINTS or noise_mm < LEAST_NOISE_MM:
            continue
        for rows in row_blocks(lines.heights_mm):
            block = np.ascontiguousarray(lines.heights_mm[rows])
            lines.heights_mm[rows] = block + _shifts_mm(block, sigma, NOISE_MULTIPLE * noise_mm)


def _shifts_mm(heights_mm: Heights, sigma: float, range_mm: float) -> Heights:
    """Points are compared by their offset from the local surface, so slopes and peaks survive."""
    reach = math.ceil(2 * sigma)
    offsets = heights_mm - cv2.GaussianBlur(heights_mm, (2 * reach + 1, 1), sigma)
    # An offset far beyond the noise marks an edge, which must neither move nor pull.
    smoothness = _likeness(offsets, range_mm)
    pull, total = np.zeros_like(offsets), np.ones_like(offsets)
    for step in range(1, min(reach + 1, offsets.shape[1])):
        rise = offsets[:, step:] - offsets[:, :-step]
        weight = _likeness(rise, range_mm) * math.exp(-0.5 * (step / sigma) ** 2)
        weight *= smoothness[:, step:] * smoothness[:, :-step]
        rise *= weight
        pull[:, :-step] += rise
        pull[:, step:] -= rise
        total[:, :-step] += weight
        total[:, step:] += weight
    return pull / total


def _likeness(difference_mm: Heights, range_mm: float) -> Heights:
    # The floor keeps weights clear of denormal numbers, which are very slow.
    return np.exp(np.maximum(np.square(difference_mm) * (-0.5 / range_mm**2), -15))
