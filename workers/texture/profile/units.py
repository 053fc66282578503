"""A profile's units: read from the file, inferred where only one can be right, or asked for."""

from collections.abc import Sequence

import numpy as np

from workers.formats.headers import unit_named
from workers.formats.profile_head import ProfileHead
from workers.geometry.units import METRES_PER_UNIT, mm_per
from workers.refusals import NeedsAnswer
from workers.texture.mpd import COARSEST_SPACING_MM, SEGMENT_MM, Floats, levelled

DISTANCE_UNITS = ("mm", "cm", "m", "km", "in", "ft", "mi")
HEIGHT_UNITS = ("um", "mm", "cm", "m", "mil", "in", "ft")
US_UNITS = {"mil", "in", "ft", "us_ft", "mi"}
# Rarer units can make a file ambiguous, but are never assumed.
USUAL_UNITS = {"mm", "m", "in", "ft"}
FINEST_SPACING_MM = 0.02
# Root mean square height within a segment, from polished concrete to beyond the coarsest chipseal.
LEAST_ROUGHNESS_MM, MOST_ROUGHNESS_MM = 0.02, 5.0


def stated_unit(head: ProfileHead, column: int, axis: str) -> str | None:
    """From the column's heading, or from a line such as "Height unit: mm" above the table."""
    unit = head.headings[column].unit or unit_named(head.stated_text(f"({axis}) units?"))
    return unit if unit in METRES_PER_UNIT else None


def infer_distance_unit(head: ProfileHead, distances: Floats, height_unit: str | None) -> str:
    steps = np.abs(np.diff(distances))
    step = float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0
    possible = [
        unit
        for unit in _same_system(DISTANCE_UNITS, height_unit)
        if FINEST_SPACING_MM <= step * mm_per(unit) <= COARSEST_SPACING_MM
    ]
    # With no heading, 1, 2, 3 may only number the rows.
    if _is_certain(possible) and (step != 1 or head.layout.header):
        return possible[0]
    raise NeedsAnswer(
        "unknown_unit",
        f"{head.file.name} does not give the unit of its distances, which go in steps of "
        f"{step:g}. Say which it is or, if they only number the rows, give the sample spacing.",
        "distance_unit",
        _likely_first(possible, DISTANCE_UNITS),
    )


def infer_height_unit(
    head: ProfileHead, heights: Floats, spacing_mm: float, distance_unit: str | None
) -> str:
    roughness = _roughness(heights, max(round(SEGMENT_MM / spacing_mm), 10))
    possible = _height_units_for(roughness, _same_system(HEIGHT_UNITS, distance_unit))
    if _is_certain(possible):
        return possible[0]
    raise NeedsAnswer(
        "unknown_unit",
        f"{head.file.name} does not give the unit of its heights, which vary by about "
        f"{roughness:.2g}. Say which it is.",
        "height_unit",
        _likely_first(possible, HEIGHT_UNITS),
    )


def likely_height_unit(heights: Floats) -> str | None:
    """Tells metric files from US ones when neither axis has a unit."""
    possible = _height_units_for(_roughness(heights, round(SEGMENT_MM)), sorted(USUAL_UNITS))
    return possible[0] if len(possible) == 1 else None


def _height_units_for(roughness: float, units: Sequence[str]) -> list[str]:
    return [u for u in units if LEAST_ROUGHNESS_MM <= roughness * mm_per(u) <= MOST_ROUGHNESS_MM]


def _same_system(units: Sequence[str], other: str | None) -> list[str]:
    """No profiler measures along in feet and up in millimetres."""
    return [unit for unit in units if not other or (unit in US_UNITS) == (other in US_UNITS)]


def _is_certain(possible: Sequence[str]) -> bool:
    return len(possible) == 1 and possible[0] in USUAL_UNITS


def _likely_first(possible: Sequence[str], units: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*possible, *units]))


def _roughness(heights: Floats, segment_size: int) -> float:
    heights = heights[~np.isnan(heights)]
    size = min(segment_size, heights.size)
    if size < 3:
        return 0.0
    segments = heights[: heights.size // size * size].reshape(-1, size)
    return float(np.median(levelled(segments).std(axis=1)))
