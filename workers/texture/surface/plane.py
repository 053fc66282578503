"""The best plane through a surface, by the eigenvalue method, and its removal."""

import math

import numpy as np

from workers.texture.surface.height_map import Flags, HeightMap, Heights, row_blocks

# The texture's variance against that of the patch's narrower side.
PLANAR_RATIO = 0.03


def remove_plane(surface: HeightMap, fitted: Flags) -> float:
    """In place. Returns the plane's tilt in degrees."""
    centre, covariance = _moments(surface, fitted)
    normal = normal_of(covariance)
    if normal is None or normal[2] < 0.1:
        slopes = least_squares_slopes(covariance)
    else:
        slopes = -normal[:2] / normal[2]
    along_mm = centre[2] + slopes[0] * (surface.x_mm - centre[0])
    down_mm = slopes[1] * (surface.y_mm - centre[1])
    for rows in row_blocks(surface.heights_mm):
        surface.heights_mm[rows] -= along_mm + down_mm[rows, None]
    return math.degrees(math.atan(math.hypot(*slopes)))


def normal_of(covariance: Heights) -> Heights | None:
    """None for a strip hardly wider than its texture is deep, whose eigenvector would wander."""
    variances, axes = np.linalg.eigh(covariance)
    if variances[0] >= PLANAR_RATIO * variances[1]:
        return None
    normal = axes[:, 0]
    return normal * np.sign(normal[np.abs(normal).argmax()])


def least_squares_slopes(covariance: Heights) -> Heights:
    return np.linalg.lstsq(covariance[:2, :2], covariance[:2, 2])[0]


def _moments(surface: HeightMap, fitted: Flags) -> tuple[Heights, Heights]:
    """The centre and covariance of x, y and z, from sums by row: no list of points is made."""
    x, y = surface.x_mm, surface.y_mm
    powers = np.column_stack([np.ones_like(x), x, x * x])
    by_row = np.empty((len(y), 6))
    for rows in row_blocks(surface.heights_mm):
        z = np.where(fitted[rows], surface.heights_mm[rows], 0).astype(float)
        by_row[rows, :3] = np.einsum("ij,kj->ik", fitted[rows].astype(float), powers.T.copy())
        by_row[rows, 3:] = np.column_stack(
            [z.sum(axis=1), np.einsum("ij,j", z, x), np.einsum("ij,ij->i", z, z)]
        )
    count, sx, sxx, sz, sxz, szz = by_row.sum(axis=0)
    sy, sxy, _, syz, _, _ = y @ by_row
    products = [[sxx, sxy, sxz], [sxy, y**2 @ by_row[:, 0], syz], [sxz, syz, szz]]
    centre = np.array([sx, sy, sz]) / count
    return centre, np.array(products) / count - np.outer(centre, centre)
