"""Points made ready for a grid: strays dropped, turned to face up, and any lattice found."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from workers.formats.scans.shapes import MAX_GRID_POINTS, Cloud, Grid, Numbers
from workers.refusals import CannotAnalyse
from workers.texture.scan.markers import HUGE
from workers.texture.surface.plane import normal_of

FEWEST_POINTS = 100
SAMPLE_POINTS = 100_000
# A lattice with more cells than this for each point is only the rounding of scattered points.
MOST_CELLS_PER_POINT = 3
UNEVENNESS = 0.3


@dataclass(frozen=True)
class Levels:
    """Evenly spaced positions along one axis."""

    start: float
    step: float
    count: int

    def index_of(self, positions: Numbers) -> NDArray[np.intp]:
        return np.rint((positions - self.start) / self.step).astype(np.intp)


def tidied(points: Numbers) -> Numbers:
    """Without missing points, the origin that cameras write for them, or far strays."""
    kept = ((points > -HUGE) & (points < HUGE)).all(axis=0)
    at_origin = ~points.any(axis=0)
    if np.count_nonzero(at_origin) > 1:
        kept &= ~at_origin
    if np.count_nonzero(kept) < FEWEST_POINTS:
        raise CannotAnalyse(
            "too_few_points",
            f"Only {np.count_nonzero(kept)} points have an x, y and z, and a scan needs thousands. "
            "Check that this is the right file, exported at full resolution.",
        )
    sample = sample_of_points(points if kept.all() else points[:, kept])
    lows, highs = np.percentile(sample, [2, 98], axis=1)
    if not (highs - lows)[:2].all():
        raise not_an_area()
    for axis, low, high in zip(points[:2], lows, highs, strict=False):
        kept &= np.abs(axis - (low + high) / 2) <= max(highs[:2] - lows[:2])
    return points if kept.all() else np.compress(kept, points, axis=1)


def not_an_area() -> CannotAnalyse:
    return CannotAnalyse(
        "not_an_area",
        "The points lie along one line and cover no area. Analyse them as a laser profile.",
    )


def turned_level(points: Numbers, least_tilt_deg: float) -> tuple[Numbers, float]:
    """A plane steeper than `least_tilt_deg` is turned to face up. Also gives the angle turned."""
    sample = sample_of_points(points)
    low, high = np.percentile(sample[2], [2, 98])
    normal = normal_of(np.cov(sample[:, np.abs(sample[2] - (low + high) / 2) <= high - low]))
    if normal is None or abs(normal[2]) >= math.cos(math.radians(least_tilt_deg)):
        return points, 0.0
    along = np.eye(3)[0 if abs(normal[0]) < 0.7 else 1]
    along = along - normal * (along @ normal)
    along /= np.linalg.norm(along)
    turn = np.array([along, np.cross(normal, along), normal])
    return turn @ points, math.degrees(math.acos(normal[2]))


def squared_up(points: Numbers) -> Numbers:
    """A rectangle that lies askew is turned, so that rows run its whole length."""
    hull = hull_of(points)
    _, sides, angle_deg = cv2.minAreaRect(hull)
    if math.prod(sides) >= 0.95 * np.ptp(hull, axis=0).prod():
        return points
    angle = math.radians((angle_deg + 45) % 90 - 45)
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) @ points


def hull_of(points: Numbers) -> NDArray[np.float32]:
    flat = sample_of_points(points)[:2].T
    return np.asarray(cv2.convexHull((flat - flat[0]).astype(np.float32, order="C")), np.float32)


def sample_of_points(points: Numbers) -> Numbers:
    if points.shape[1] <= SAMPLE_POINTS:
        return points
    return points[:, np.random.default_rng(0).integers(points.shape[1], size=SAMPLE_POINTS)]


def on_lattice(cloud: Cloud) -> Grid | None:
    """The points as a grid if they form one, in whatever order and with whatever gaps."""
    x, y, z = cloud.points
    if not (columns := levels_of(x)) or not (rows := levels_of(y)):
        return None
    if rows.count * columns.count > min(MOST_CELLS_PER_POINT * z.size, MAX_GRID_POINTS):
        return None
    heights = np.full((rows.count, columns.count), np.nan)
    heights[rows.index_of(y), columns.index_of(x)] = z
    return Grid(heights, columns.step, rows.step, cloud.xy_unit, cloud.unit)


def levels_of(positions: Numbers) -> Levels | None:
    """Allows for rounding, slight jitter and missing lines."""
    values = np.unique(positions)
    if values.size < 2:
        return None
    gaps = np.diff(values)
    rough_step = _typical_gap(gaps)
    starts = np.flatnonzero(np.append(True, gaps > 0.4 * rough_step))
    if starts.size > positions.size / 2:
        return None
    centres = np.add.reduceat(values, starts) / np.diff(starts, append=values.size)
    steps = np.diff(centres)
    single = steps[steps < 1.5 * np.median(steps)]
    count = int(np.rint(steps / single.mean()).sum()) + 1
    levels = Levels(centres[0], float(centres[-1] - centres[0]) / (count - 1), count)
    offsets = (values - levels.start) / levels.step - levels.index_of(values)
    return levels if np.abs(offsets).max() < UNEVENNESS else None


def _typical_gap(gaps: Numbers) -> float:
    """Gaps this small or smaller make up a third of the length, so jitter does not count."""
    ordered = np.sort(gaps)
    covered = ordered.cumsum()
    return float(ordered[np.searchsorted(covered, covered[-1] / 3)])
