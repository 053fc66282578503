"""Heights to a fraction of a level, by least squares on the photos themselves.

Each photo is draped over the surface, and the surface then moves to make them agree. No matching
window is involved, so slopes and peaks are not averaged away.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from workers.texture.photoset.matching import Picture, blurred, mismatch, pattern_of
from workers.texture.photoset.plates import Plate
from workers.texture.photoset.smoothing import smooth_move
from workers.texture.photoset.sweep import PITCH_MM

ROUNDS = 4
NOISE_PX = 2.0
# Keeps a chance perfect fit from counting without limit.
LEAST_NOISE = 0.01
# The surface has already been fitted to the noise, so the misses understate it.
NOISE_MARGIN, LEAST_TRUST = 1.5, 0.02
MOST_MOVE_MM = 0.4
# Columns and rows of the cells in which each photo may slide a little.
SLIP_CELLS = (4, 3)
MOST_SLIP_MM = 0.2
JUDGED_PX = 3.0
LEAST_CORRELATION = 0.4


@dataclass(frozen=True)
class Relief:
    """`patterns` are the draped photos. `weights` is what they say of each height, as 1 / σ²."""

    heights_mm: Picture
    plates: Sequence[Plate]
    patterns: list[Picture]
    weights: Picture

    def matched(self) -> np.ndarray:
        return mismatch(self.patterns, JUDGED_PX) < 1 - LEAST_CORRELATION

    def agreements(self) -> list[float]:
        """Each photo's correlation with the others taken together."""
        total = np.sum(self.patterns, axis=0)
        return [_correlation(pattern, total - pattern) for pattern in self.patterns]

    def uncertainty_mm(self) -> float:
        """The σ that the photos' disagreement gives the height of a typical 1 mm square."""
        cells = round(1 / PITCH_MM)
        return float(np.median(cv2.blur(self.weights, (cells, cells))) ** -0.5 / cells)


def refined(plates: Sequence[Plate], swept_mm: Picture, sliding: bool = False) -> Relief:
    heights_mm = blurred(swept_mm, 1)
    leans = np.array([plate.lean for plate in plates])
    for _ in range(ROUNDS):
        patterns = [pattern_of(plate.on_surface(heights_mm)) for plate in plates]
        mean = np.mean(patterns, axis=0)
        slopes, misses = _slopes(mean), [pattern - mean for pattern in patterns]
        weights, pull = _evidence(slopes, misses, leans - leans.mean(axis=0))
        heights_mm += smooth_move(heights_mm, weights, pull).clip(-MOST_MOVE_MM, MOST_MOVE_MM)
        if sliding:
            slips_mm = (_slip_mm(slopes, miss) for miss in misses)
            plates = [plate.slid(slip) for plate, slip in zip(plates, slips_mm, strict=True)]
    return Relief(heights_mm, plates, patterns, weights)


def _slopes(picture: Picture) -> list[np.ndarray]:
    return [
        cv2.Sobel(picture, cv2.CV_32F, *way, ksize=1, scale=0.5 / PITCH_MM)
        for way in ((1, 0), (0, 1))
    ]


def _evidence(
    slopes: Sequence[Picture], misses: Sequence[Picture], leans: np.ndarray
) -> tuple[Picture, Picture]:
    """A rise of `pull / weights` would best cancel the misses. Where they are large, both fade."""
    weights, pull, misfit = np.zeros((3, *misses[0].shape), np.float32)
    for miss, (lean_x, lean_y) in zip(misses, leans.tolist(), strict=True):
        rate = slopes[0] * lean_x + slopes[1] * lean_y
        weights += rate * rate
        pull -= rate * miss
        misfit += miss * miss
    noise = blurred(misfit, NOISE_PX) / (len(misses) - 1) + LEAST_NOISE
    trust = _trust(slopes, misses) / noise
    return weights * trust, pull * trust


def _trust(slopes: Sequence[Picture], misses: Sequence[Picture]) -> Picture:
    """Noise has slopes too, which would hold a plain patch wherever chance first put it."""
    count = len(misses)
    stray = np.sum([slope * slope for miss in misses for slope in _slopes(miss)], axis=0)
    noise = blurred(stray, JUDGED_PX) * (NOISE_MARGIN / (count * (count - 1)))
    signal = blurred(slopes[0] ** 2 + slopes[1] ** 2, JUDGED_PX) + 1e-6
    return np.clip(1 - noise / signal, LEAST_TRUST, 1)


def _slip_mm(slopes: Sequence[Picture], miss: Picture) -> Picture:
    """Takes up what the markers cannot see, such as a rolling shutter or a sheet that stirred."""

    def means(values: np.ndarray) -> np.ndarray:
        return cv2.resize(values, SLIP_CELLS, interpolation=cv2.INTER_AREA)

    slips = [-means(slope * miss) / (means(slope * slope) + 1e-3) for slope in slopes]
    size = miss.shape[::-1]
    return np.array([cv2.resize(slip.clip(-MOST_SLIP_MM, MOST_SLIP_MM), size) for slip in slips])


def _correlation(one: Picture, other: Picture) -> float:
    return float((one * other).mean() / (one.std() * other.std() + 1e-6))
