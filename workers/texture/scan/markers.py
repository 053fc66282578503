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
JUDGED_RUN = 500_000
INTRUDING_RATIO = 3
SHARE_IN_RUNS = 0.75


def blank_markers(heights: Numbers, given: float | None) -> float | None:
    """In place. Returns a marker that was found without being given."""
    heights[(heights > HUGE) | (heights < -HUGE)] = np.nan
    if given is not None:
        heights[heights == given] = np.nan
    found = None
    extremes = np.fmin.reduce(heights, axis=None), np.fmax.reduce(heights, axis=None)
    for value in filter(_is_usual_marker, (*map(float, extremes), 0.0)):
        is_marker = _stands_apart(value, sample_of(heights)) or (
            value == 0 and _zeros_intrude(heights)
        )
        if is_marker and (marked := heights == value).any():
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


def _zeros_intrude(heights: Numbers) -> bool:
    """Amid real heights, a marker is far commoner than any, and comes by leaps or in long runs."""
    start = max(0, heights.size - JUDGED_RUN) // 2
    run = heights.flat[start : start + JUDGED_RUN]
    run = run[~np.isnan(run)]
    zero = run == 0
    if not zero.any():
        return False
    levels, counts = np.unique(run[~zero], return_counts=True)
    if levels.size < FEWEST_REAL_LEVELS or zero.sum() < INTRUDING_RATIO * max(counts.max(), 10):
        return False
    rises = np.abs(np.diff(run))
    leaps, usual = rises[zero[1:] != zero[:-1]], rises[~(zero[1:] | zero[:-1])]
    amid = 0.02 < np.mean(run[~zero] > 0) < 0.98
    in_long_runs = (zero[:-2] & zero[1:-1] & zero[2:]).sum() > SHARE_IN_RUNS * zero.sum()
    return bool(amid and usual.size and (in_long_runs or np.median(leaps) > 2 * np.mean(usual)))
