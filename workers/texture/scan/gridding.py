"""Scattered points onto a grid, in time and memory proportional to their number."""

import math

import cv2
import numpy as np

from workers.contract import Progress
from workers.formats.scans.shapes import MAX_GRID_POINTS, Numbers
from workers.refusals import CannotAnalyse
from workers.texture.mpd import COARSEST_SPACING_MM
from workers.texture.scan.clouds import (
    Levels,
    hull_of,
    levels_of,
    not_an_area,
    squared_up,
    turned_level,
)
from workers.texture.surface.height_map import Flags, HeightMap, Heights
from workers.texture.surface.holes import fill_holes
from workers.texture.surface.spikes import remove_spikes, remove_strays

LEAST_TURN_DEG = 2.0
# Random points, one to a cell on average, fill 63 % of the cells. Far fewer means repeats.
LEAST_FILL = 0.4
# A narrower gap than both of these is the space between points, and not a hole.
GAP_CELLS = 5
GAP_MM = 1.2
REFINEMENTS = 4
# Deep in a gap, one far point's residual is no guide.
LEAST_WEIGHT = 0.05


def gridded(points_mm: Numbers, spike_factor: float, progress: Progress) -> HeightMap:
    points_mm = squared_up(turned_level(points_mm, LEAST_TURN_DEG)[0])
    area_mm2 = cv2.contourArea(hull_of(points_mm))
    if area_mm2 < 1e-4 * np.ptp(points_mm[:2], axis=1).max() ** 2 or not area_mm2:
        raise not_an_area()
    mean_step_mm = math.sqrt(area_mm2 / points_mm.shape[1])
    if lines := _scan_lines(points_mm[0], mean_step_mm):
        return _on_lines(points_mm[[1, 0, 2]], lines, area_mm2, spike_factor, progress).transposed()
    if lines := _scan_lines(points_mm[1], mean_step_mm):
        return _on_lines(points_mm, lines, area_mm2, spike_factor, progress)
    columns, rows = (_cells(axis, mean_step_mm) for axis in points_mm[:2])
    filled = np.count_nonzero(_point_of_cell(points_mm, columns, rows) >= 0)
    if filled < LEAST_FILL * min(points_mm.shape[1], area_mm2 / columns.step**2):
        columns, rows = (_cells(axis, math.sqrt(area_mm2 / filled)) for axis in points_mm[:2])
    return _interpolated(points_mm, columns, rows, spike_factor, progress)


def _scan_lines(positions_mm: Numbers, mean_step_mm: float) -> Levels | None:
    levels = levels_of(positions_mm)
    return levels if levels and levels.step > 1.5 * mean_step_mm else None


def _on_lines(
    points_mm: Numbers, rows: Levels, area_mm2: float, spike_factor: float, progress: Progress
) -> HeightMap:
    columns = _cells(points_mm[0], area_mm2 / points_mm.shape[1] / rows.step)
    return _interpolated(points_mm, columns, rows, spike_factor, progress)


def _cells(positions_mm: Numbers, step_mm: float) -> Levels:
    """About `step_mm` apart, with a whole number of them to each of MPD's bins."""
    if step_mm <= COARSEST_SPACING_MM:
        step_mm = 1.0 if step_mm > 0.7 else 0.5 / round(0.5 / step_mm)
    return Levels(positions_mm.min(), step_mm, round(np.ptp(positions_mm) / step_mm) + 1)


def _point_of_cell(points_mm: Numbers, columns: Levels, rows: Levels) -> np.ndarray:
    """One point for each cell, or -1. A mean would dilute a spike below notice."""
    if rows.count * columns.count > MAX_GRID_POINTS:
        raise CannotAnalyse(
            "scan_too_large",
            f"The points would need a grid of over {MAX_GRID_POINTS:,} cells. Crop the scan to one "
            "patch of pavement.",
        )
    chosen = np.full((rows.count, columns.count), -1, dtype=np.int32)
    cells = rows.index_of(points_mm[1]) * columns.count + columns.index_of(points_mm[0])
    chosen.ravel()[cells] = np.arange(cells.size, dtype=np.int32)
    return chosen


def _interpolated(
    points_mm: Numbers, columns: Levels, rows: Levels, spike_factor: float, progress: Progress
) -> HeightMap:
    chosen = _point_of_cell(points_mm, columns, rows)
    occupied = chosen >= 0
    off_x = _single(
        (points_mm[0, chosen] - columns.start) / columns.step - np.arange(columns.count)
    )
    off_y = _single(
        (points_mm[1, chosen] - rows.start) / rows.step - np.arange(rows.count)[:, None]
    )
    as_read = _single(np.where(occupied, points_mm[2, chosen] - np.median(points_mm[2]), np.nan))
    surface = HeightMap(as_read.copy(), columns.step, rows.step)
    progress(0.3)
    # Spikes must not leak into their neighbours. They go back in for the analysis to count.
    remove_strays(surface.heights_mm, spike_factor)
    remove_spikes(surface, spike_factor, noise_mm=0)
    spikes = occupied & np.isnan(surface.heights_mm)
    heights_mm = _at_centres(surface, off_x, off_y, progress)
    heights_mm[spikes] = as_read[spikes]
    heights_mm[~_covered(occupied, surface)] = np.nan
    return surface.with_heights(heights_mm)


def _at_centres(surface: HeightMap, off_x: Heights, off_y: Heights, progress: Progress) -> Heights:
    """Slides each height to its cell's centre, along a smooth fit refined on its own residuals."""
    known = ~np.isnan(surface.heights_mm)
    sigma_y = min(1.0, surface.spacing_mm / surface.row_spacing_mm)

    def blurred(values: Heights) -> Heights:
        image = np.where(known, values, np.float32(0))
        return np.asarray(cv2.GaussianBlur(image, (0, 0), 1, sigmaY=sigma_y), np.float32)

    def residuals(smooth: Heights) -> Heights:
        return np.subtract(surface.heights_mm, _at_points(smooth, off_x, off_y))

    weights = blurred(_single(known))
    smooth = blurred(surface.heights_mm) / np.where(weights > 0, weights, np.nan)
    fill_holes(smooth)
    weights = np.maximum(weights, LEAST_WEIGHT)
    for refinement in range(1, REFINEMENTS + 1):
        smooth += blurred(residuals(smooth)) / weights
        progress(0.5 + 0.5 * refinement / REFINEMENTS)
    return smooth + np.where(known, residuals(smooth), 0)


def _at_points(smooth: Heights, off_x: Heights, off_y: Heights) -> Heights:
    slope_x = cv2.Sobel(smooth, cv2.CV_32F, 1, 0, ksize=1, scale=0.5)
    slope_y = cv2.Sobel(smooth, cv2.CV_32F, 0, 1, ksize=1, scale=0.5)
    return smooth + slope_x * off_x + slope_y * off_y


def _covered(occupied: Flags, surface: HeightMap) -> Flags:
    across, along = (
        max(GAP_CELLS, int(GAP_MM / step_mm)) | 1
        for step_mm in (surface.row_spacing_mm, surface.spacing_mm)
    )
    on_lines = surface.row_spacing_mm != surface.spacing_mm
    kernel = np.ones((1 if on_lines else across, along), np.uint8)
    return cv2.morphologyEx(occupied.view(np.uint8), cv2.MORPH_CLOSE, kernel) > 0


def _single(values: np.ndarray) -> Heights:
    return values.astype(np.float32)
