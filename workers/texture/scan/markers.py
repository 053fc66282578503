"""Numbers that scanners write where they got no reading."""

import re

import numpy as np

from workers.formats.scans.shapes import Numbers
from workers.texture.surface.height_map import sample_of

TYPE_LIMITS = (255, 32767, 32768, 65535, 2**31 - 1, 2**31, 2**32 - 1)
NINES = re.compile(r"9{3,}0*|10+")
HUGE = 1e20
# Fewer levels than this and the surface may be a machined block, with its floor truly at zero.
FEWEST_REAL_LEVELS = 20
LEAST_GAP = 0.25


def blank_markers(heights: Numbers, given: float | None) -> float | None:
    """In place. Returns a marker that was found without being given."""
    heights[(heights > HUGE) | (heights < -HUGE)] = np.nan
    if given is not None:
        heights[heights == given] = np.nan
    found = None
    extremes = np.fmin.reduce(heights, axis=None), np.fmax.reduce(heights, axis=None)
    for value in filter(_is_usual_marker, (*map(float, extremes), 0.0)):
        if _stands_apart(value, sample_of(heights)) and (marked := heights == value).any():
            heights[marked] = np.nan
            found = value if found is None else found
    return found


def _is_usual_marker(value: float) -> bool:
    if value == 0 or abs(value) in TYPE_LIMITS:
        return True
    return abs(value) >= 99 and bool(NINES.fullmatch(f"{abs(value):.3f}".replace(".", "")))


def _stands_apart(value: float, sample: Numbers) -> bool:
    """Real heights run right up to their extremes. A marker has a gap between it and them."""
    others = sample[sample != value]
    if not others.size or (value == 0 and np.unique(others).size < FEWEST_REAL_LEVELS):
        return False
    low, high = np.percentile(others, [1, 99])
    return bool(max(low - value, value - high) > LEAST_GAP * max(high - low, abs(value)))
