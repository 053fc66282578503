"""A scan's units: given, stated in the file, the only ones physically possible, or asked for."""

import math
from dataclasses import dataclass

import numpy as np

from workers.formats.scans.shapes import Cloud, Numbers, Scan
from workers.geometry.units import mm_per
from workers.refusals import NeedsAnswer
from workers.texture.mpd import COARSEST_SPACING_MM
from workers.texture.surface.analysis import flat_surface
from workers.texture.surface.cleaning import SHORTEST_PATCH_MM, no_heights
from workers.texture.surface.plane import least_squares_slopes

# The RMS height, in mm, at which a unit is possible. Scanners seldom write centimetres or inches,
# so those two are weighed only where they would give an ordinary pavement.
POSSIBLE_SQ_MM = {
    "mm": (0.02, 10),
    "um": (0.1, 6),
    "m": (0.1, 10),
    "cm": (0.1, 2.5),
    "in": (0.1, 2.5),
}
COMMON_UNITS = ("mm", "um", "m")
# x and y are read in another unit than the heights only if that gives a patch of real use.
USEFUL_PATCH_MM = 50.0
SAMPLE_POINTS = 20_000
SD_IN_5_TO_95_PCT = 3.29


@dataclass(frozen=True)
class Footprint:
    """In the unit of x and y."""

    finest_step: float
    longest_side: float

    def suits(self, unit: str, shortest_mm: float = SHORTEST_PATCH_MM) -> bool:
        mm = mm_per(unit)
        return (
            self.finest_step * mm <= COARSEST_SPACING_MM and self.longest_side * mm >= shortest_mm
        )


def infer_unit(scan: Scan, footprint: Footprint | None, xy_unit: str | None, name: str) -> str:
    """`footprint` is None where the spacing does not come from the file."""
    roughness = _roughness(scan)
    possible = [
        unit
        for unit, (least_mm, most_mm) in POSSIBLE_SQ_MM.items()
        if least_mm <= roughness * mm_per(unit) <= most_mm
    ]
    shared = [
        unit
        for unit in possible
        if unit == xy_unit or (not xy_unit and footprint and footprint.suits(unit))
    ]
    if len(shared) == 1:
        return shared[0]
    if len(possible) == 1 and possible[0] in COMMON_UNITS:
        return possible[0]
    raise NeedsAnswer(
        "unit_unknown",
        f"{name} does not name the unit of its heights, and their spread of {roughness:.2g} does "
        "not settle it. Say which unit they are in.",
        "unit",
        [*possible, *(unit for unit in POSSIBLE_SQ_MM if unit not in possible)],
    )


def infer_xy_unit(footprint: Footprint, unit: str) -> str:
    """The unit of the heights, unless that is impossible and just one other is not."""
    if footprint.suits(unit):
        return unit
    others = [other for other in COMMON_UNITS if footprint.suits(other, USEFUL_PATCH_MM)]
    return others[0] if len(others) == 1 else unit


def footprint_of_cloud(cloud: Cloud) -> Footprint:
    """Points on scan lines lie closer than their mean spacing, so the step is a low guess."""
    sides = np.ptp(cloud.points[:2], axis=1)
    return Footprint(math.sqrt(sides.prod() / cloud.points.shape[1]) / 2, float(sides.max()))


def _roughness(scan: Scan) -> float:
    """About the RMS height over the plane, unmoved by spikes."""
    points = _sample_points(scan)
    points = points[:, np.isfinite(points[2])]
    if points.shape[1] < 3:
        raise no_heights()
    low, high = np.percentile(points[2], [2, 98])
    usual = points[:, (points[2] >= low) & (points[2] <= high)]
    offsets = points[2] - least_squares_slopes(np.cov(usual)) @ points[:2]
    if np.ptp(offsets) <= 1e-6 * (high - low):
        raise flat_surface()
    return float(np.ptp(np.percentile(offsets, [5, 95]))) / SD_IN_5_TO_95_PCT


def _sample_points(scan: Scan) -> Numbers:
    chosen = np.random.default_rng(0).integers(scan.heights.size, size=SAMPLE_POINTS)
    if isinstance(scan, Cloud):
        return scan.points[:, chosen]
    rows, columns = np.unravel_index(chosen, scan.heights.shape)
    return np.stack([columns, rows, scan.heights[rows, columns]], dtype=float)
