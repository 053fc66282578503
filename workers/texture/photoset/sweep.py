"""Heights by trying every level: coarsely to find the pavement, then finely within it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from workers.texture.photoset.matching import WINDOW_PX, Picture, best_levels, blurred, grain_of
from workers.texture.photoset.plates import Plate

PITCH_MM = 0.2
COARSE_PITCH_MM = 0.5
# From the mean plane of the markers, which curl can put below the pavement as well as above.
SEARCHED_MM = (-24.0, 6.0)
SPARE_BELOW_MM, SPARE_ABOVE_MM = 2.5, 1.0
# Between levels, the two photos that are furthest apart slide by this much.
SLIDE_PX = 0.8
MOST_LEVELS = 96
# Matching errs by bridging narrow voids, so the second look goes mostly downward.
LEVELS_BELOW, LEVELS_ABOVE = 10, 3


def parallax(leans: Sequence[np.ndarray]) -> float:
    """The widest base over the height of the cameras."""
    return max(math.dist(*pair) for pair in combinations(leans, 2))


def swept_heights(plates: Sequence[Plate]) -> Picture:
    coarse_mm = _sweep(plates, COARSE_PITCH_MM, *SEARCHED_MM, 2 * WINDOW_PX)
    low_mm, high_mm = np.percentile(coarse_mm, [0.5, 99.5])
    return _sweep(plates, PITCH_MM, low_mm - SPARE_BELOW_MM, high_mm + SPARE_ABOVE_MM, WINDOW_PX)


def swept_again(plates: Sequence[Plate], heights_mm: Picture) -> Picture:
    """With levels that follow the surface found so far, so that steep sides can match too."""
    step_mm = SLIDE_PX * PITCH_MM / parallax([plate.lean for plate in plates])
    lowest_mm = blurred(heights_mm, 1) - LEVELS_BELOW * step_mm

    def patterns_at(level: int) -> list[Picture]:
        return [grain_of(plate.on_surface(lowest_mm + level * step_mm)) for plate in plates]

    return lowest_mm + step_mm * best_levels(patterns_at, LEVELS_BELOW + 1 + LEVELS_ABOVE)


def _sweep(
    plates: Sequence[Plate], pitch_mm: float, low_mm: float, high_mm: float, window_px: float
) -> Picture:
    reduced = [plate.reduced(pitch_mm) for plate in plates]
    patterns = [replace(plate, picture=grain_of(plate.picture)) for plate in reduced]
    slide_mm = (high_mm - low_mm) * parallax([plate.lean for plate in plates])
    count = math.ceil(slide_mm / (SLIDE_PX * pitch_mm))
    count = min(max(count, 8), MOST_LEVELS)
    step_mm = float(high_mm - low_mm) / (count - 1)

    def patterns_at(level: int) -> list[Picture]:
        return [pattern.on_level(low_mm + level * step_mm) for pattern in patterns]

    return float(low_mm) + step_mm * best_levels(patterns_at, count, window_px)
