"""Simulated pavement: flat-topped stones with voids between them, at a chosen texture depth.

For samples, tests and benchmarks. Heights are in mm about a mean of zero, and a seed fixes them.
"""

from collections.abc import Callable

import cv2
import numpy as np
from scipy.spatial import KDTree

from workers.texture.mpd import SEGMENT_MM, Floats, segments_of_lines

# Deeper textures have larger stones, which also keeps their flanks under the spike limit.
STONE_PER_MPD = 7.0
SMALLEST_STONE_MM = 6.0
# The next three are relative: to the stone size, and twice to a typical void's depth.
VOID_WIDTH = 0.2
TOP_SPREAD = 0.09
GRIT = 0.012
# Stones are drawn no finer than this, then enlarged.
DRAWING_PITCH_MM = 0.4
CALIBRATION_MM = 50_000.0
BLOCK_POINTS = 1_000_000


def simulated_profile(
    length_m: float, spacing_mm: float, mpd_mm: float | Callable[[Floats], Floats], seed: int
) -> Floats:
    """Heights from 0 to `length_m`, both included. A callable gives MPD at distances in metres."""
    target_mm = mpd_mm if callable(mpd_mm) else lambda distance_m: np.full_like(distance_m, mpd_mm)
    rng = np.random.default_rng(seed)
    deepest_mm = float(np.max(target_mm(np.linspace(0, length_m, 100_001).astype(np.float64))))
    draw = _stone_row(max(1000 * length_m, SEGMENT_MM), _stone_mm(deepest_mm), rng)
    trial_mm = min(max(1000 * length_m, SEGMENT_MM), CALIBRATION_MM)
    trial = draw(np.asarray(np.arange(0, trial_mm, spacing_mm), dtype=float))
    mean, depth = trial.mean(), mean_profile_depth_mm(trial, spacing_mm)
    heights_mm = np.empty(round(1000 * length_m / spacing_mm) + 1)
    for start in range(0, heights_mm.size, BLOCK_POINTS):
        block = heights_mm[start : start + BLOCK_POINTS]
        distance_mm = np.arange(start, start + block.size, dtype=np.float64)
        distance_mm *= spacing_mm
        distance_m = np.asarray(distance_mm / 1000, dtype=float)
        block[:] = (draw(distance_mm) - mean) / depth * target_mm(distance_m)
    return heights_mm


def simulated_surface(
    width_mm: float, length_mm: float, spacing_mm: float, mpd_mm: float, seed: int
) -> Floats:
    """A grid with the length along its rows and the width down its columns, edges included."""
    rng = np.random.default_rng(seed)
    rows, columns = (round(side_mm / spacing_mm) + 1 for side_mm in (width_mm, length_mm))
    # A short patch is cut from one long enough to have an MPD.
    drawn_columns = max(columns, round(SEGMENT_MM / spacing_mm) + 1)
    pitch_mm = max(spacing_mm, DRAWING_PITCH_MM)
    shape = [max(2, round(count * spacing_mm / pitch_mm)) for count in (rows, drawn_columns)]
    stones = _stone_bed(shape[0], shape[1], _stone_mm(mpd_mm) / pitch_mm, rng)
    heights = cv2.resize(stones, (drawn_columns, rows), interpolation=cv2.INTER_CUBIC).astype(float)
    heights *= mpd_mm / mean_profile_depth_mm(heights[:: max(1, rows // 200)], spacing_mm)
    return heights[:, :columns] - heights[:, :columns].mean()


def _stone_mm(mpd_mm: float) -> float:
    return max(SMALLEST_STONE_MM, STONE_PER_MPD * mpd_mm)


def mean_profile_depth_mm(heights: Floats, spacing_mm: float) -> float:
    return float(segments_of_lines(heights, spacing_mm).depth_mm.mean())


def _relief(edge_distance: Floats, top: Floats, void_depth: Floats) -> Floats:
    """From the floor of a void, at a stone's edge, up to its top. Distance is in stone sizes."""
    in_void = np.exp(-np.square(edge_distance / VOID_WIDTH))
    return top * (1 - in_void) - void_depth * in_void


def _stone_row(
    length_mm: float, stone_mm: float, rng: np.random.Generator
) -> Callable[[Floats], Floats]:
    count = int(1.1 * length_mm / stone_mm) + 30
    edges_mm = stone_mm * (np.cumsum(rng.uniform(0.5, 1.9, count)) - 2)
    tops, voids = rng.normal(0, TOP_SPREAD, count), rng.uniform(0.3, 1.3, count)

    def draw(distance_mm: Floats) -> Floats:
        place = np.interp(distance_mm, edges_mm, np.arange(count))
        stone, edge = place.astype(np.intp), place.round().astype(np.intp)
        edge_distance = (distance_mm - edges_mm[edge]) / stone_mm
        grit = rng.normal(0, GRIT, distance_mm.size)
        return _relief(edge_distance, tops[stone], voids[edge]) + grit

    return draw


def _stone_bed(rows: int, columns: int, stone_points: float, rng: np.random.Generator) -> Floats:
    """Voronoi cells with wavy edges."""

    def waves(wavelength_points: float) -> Floats:
        knots = [2 + int(count / wavelength_points) for count in (rows, columns)]
        return np.asarray(
            cv2.resize(rng.normal(size=knots), (columns, rows), interpolation=cv2.INTER_CUBIC),
            float,
        )

    places = np.mgrid[:rows, :columns].transpose(1, 2, 0) / stone_points
    places += 0.05 * np.dstack([waves(stone_points / 2), waves(stone_points / 2)])
    lattice = np.mgrid[-1 : rows / stone_points + 1 : 1.2, -1 : columns / stone_points + 1 : 1.2]
    centres = lattice.reshape(2, -1).T + rng.uniform(-0.55, 0.55, (lattice[0].size, 2))
    distances, nearest = KDTree(centres).query(places, k=[1, 2])
    tops = rng.normal(0, TOP_SPREAD, len(centres))[np.asarray(nearest)[..., 0]]
    voids = np.clip(0.8 + 0.25 * waves(stone_points), 0.2, 1.4)
    edge_distance = np.diff(distances)[..., 0] * 0.6
    return _relief(edge_distance, tops, voids) + 1.5 * GRIT * waves(3)
