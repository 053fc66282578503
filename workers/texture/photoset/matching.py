"""The matcher: at which of a series of levels do several pictures of a scene agree best?

It knows no geometry. A level is a height in a photoset, and a disparity in a stereo pair.
"""

import math
from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.float32]
Costs = NDArray[np.int16]

BLACK_LEVEL = 10
COST_UNITS = 80
# What a step of one level, and any larger jump, must save. An unrelated pair costs 1.
STEP_COST, JUMP_COST = 0.6, 3.8
DETAIL_PX, WINDOW_PX = 1.5, 1.3
LEAST_CONTRAST = 0.01
PLAINEST_PCT, NOISE_SHARE = 20, 0.7
# Patterns fainter than this are matched as weak evidence, however well they correlate.
FAINT_ENERGY = 0.7


def blurred(picture: np.ndarray, sigma_px: float) -> Picture:
    size = 2 * round(2.5 * sigma_px) + 1
    return np.asarray(cv2.GaussianBlur(picture, (size, size), sigma_px), dtype=np.float32)


def log_light(grey: np.ndarray) -> Picture:
    """In which a change of exposure is an offset."""
    return np.log(grey.astype(np.float32).clip(0) + np.float32(BLACK_LEVEL))


def pattern_of(light: Picture) -> Picture:
    """Fine detail at even contrast, so that a void counts as much as a sunlit edge."""
    return _evened(light - blurred(light, DETAIL_PX))


def grain_of(light: Picture) -> Picture:
    """The same without the halo of each edge, which would make stones wider and voids narrower."""
    return _evened(light - cv2.medianBlur(light, 5))


def _evened(detail: np.ndarray) -> Picture:
    """The plainest parts stay faint, or the noise on a smooth stone would pass for its grain."""
    energy = blurred(detail * detail, DETAIL_PX)
    noise = NOISE_SHARE * np.percentile(energy[::6, ::6], PLAINEST_PCT)
    return detail / np.sqrt(energy + np.float32(noise + LEAST_CONTRAST**2))


def mismatch(patterns: Sequence[Picture], sigma_px: float, least_energy: float = 1e-3) -> Picture:
    """One less the mean correlation of all pairs, in a Gaussian window."""
    total, energy = patterns[0].copy(), patterns[0] * patterns[0]
    for pattern in patterns[1:]:
        total += pattern
        cv2.accumulateSquare(pattern, energy)
    count = len(patterns)
    shared = blurred(total * total - energy, sigma_px) / (count - 1)
    return 1 - shared / blurred(energy, sigma_px).clip(count * least_energy)


def best_levels(
    patterns_at: Callable[[int], Sequence[Picture]], count: int, sigma_px: float = WINDOW_PX
) -> Picture:
    """For each pixel a level from 0 to `count` - 1, in fractions, by semi-global matching."""
    costs = [_costs(patterns_at(level), sigma_px) for level in range(count)]
    totals = _along_columns(np.stack(costs, axis=1))
    across = _along_columns(np.stack([cv2.transpose(layer) for layer in costs], axis=1))
    for level in range(count):
        totals[:, level] += np.asarray(cv2.transpose(across[:, level]), np.int16)
    return np.asarray(cv2.medianBlur(_lowest(totals), 3), dtype=np.float32)


def _costs(patterns: Sequence[Picture], sigma_px: float) -> Costs:
    """Scaled by the root of the number of pairs, so that fewer photos lean more on smoothness."""
    units = COST_UNITS * math.sqrt(math.comb(min(len(patterns), 5), 2))
    return (units * mismatch(patterns, sigma_px, FAINT_ENERGY)).astype(np.int16)


def _along_columns(costs: Costs) -> Costs:
    """The cheapest paths from above and from below. The axes are row, level and column."""
    totals = np.zeros_like(costs)
    step, jump = round(STEP_COST * COST_UNITS), round(JUMP_COST * COST_UNITS)
    for rows in (range(len(costs)), reversed(range(len(costs)))):
        path = np.zeros_like(costs[0])
        for row in rows:
            path -= path.min(axis=0)
            stepped = path + step
            np.minimum(path[1:], stepped[:-1], out=path[1:])
            np.minimum(path[:-1], stepped[1:], out=path[:-1])
            path.clip(0, jump, out=path)
            path += costs[row]
            totals[row] += path
    return totals


def _lowest(totals: Costs) -> Picture:
    """The bottom of a parabola through the best level and its neighbours."""
    best = totals.argmin(axis=1)[:, None].clip(1, totals.shape[1] - 2)
    below, at, above = (
        np.take_along_axis(totals, best + offset, axis=1).astype(np.float32)
        for offset in (-1, 0, 1)
    )
    shift = (below - above) / np.maximum(2 * (below + above - 2 * at), 1)
    return (best + shift.clip(-1, 1))[:, 0].astype(np.float32)
