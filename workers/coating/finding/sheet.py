"""The plain sheet under the stones: where it shows, and how it would look with nothing on it."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from workers.coating.finding.masks import Mask, regions
from workers.coating.lighting import Levels, Pixels
from workers.images import reduced

SURVEY_PX = 320
# Added to levels before their logarithm, so that noise in the blacks is not taken for contrast.
FLOOR_LEVEL = 12
# The range of log level over three pixels of the survey, on a plain surface.
PLAIN_RANGE = 0.06
LEAST_PATCH_SHARE = 0.01
# How far the lit sheet strays from its fitted log level: darker, and either way.
SHADED, STRAYED = 0.05, 0.12
# With `FLOOR_LEVEL`, this undoes sRGB's curve.
GAMMA = 2.4
# On a sheet under this level, bitumen is no darker than a shadow.
DARK_LEVEL = 62


@dataclass(frozen=True)
class Sheet:
    """At the survey's size. `seen` is where the sheet shows, lit and clean."""

    levels: Levels
    seen: Mask
    # Wherever the photo is as even as a sheet.
    plain: Mask

    @property
    def share(self) -> float:
        return float(self.seen.mean())

    @cached_property
    def rgb(self) -> Levels:
        return np.median(self.levels[self.seen], axis=0)

    @property
    def is_dark(self) -> bool:
        return bool(self.rgb.max() < DARK_LEVEL)


def find_sheet(photo: Pixels) -> Sheet | None:
    """Grows from the plain patch that surrounds the most objects, so a dish wins over the bench."""
    logs = reduced_logs(photo, SURVEY_PX)
    plain = _plain(logs)
    seen = _best_patch(plain)
    if seen is None:
        return None
    fitted = _trend(logs, seen)
    for _ in range(4):
        stray = logs - fitted
        lit = plain & (np.abs(stray).max(axis=2) < STRAYED) & (stray.mean(axis=2) > -SHADED)
        seen = lit if lit.any() else seen
        fitted = _trend(logs, seen)
        fitted += _spread(logs - fitted, seen)
    return Sheet(np.exp(fitted) - FLOOR_LEVEL, seen, plain)


def lighting_of(
    photo: Pixels, sheet: Sheet | None, on_stones: Mask
) -> tuple[tuple[float, float, float], Levels]:
    """The sheet's colour under the stones, and the linear light on it relative to there."""
    if sheet is None or not on_stones.any():
        return (0.0, 0.0, 0.0), np.ones(on_stones.shape, np.float32)
    logs = reduced_logs(photo, SURVEY_PX)
    fitted = _trend(logs, sheet.seen)
    height, width = on_stones.shape
    under = cv2.resize(
        on_stones.view(np.uint8) * np.uint8(255), sheet.seen.shape[::-1], None, 0, 0, cv2.INTER_AREA
    )
    middle = np.median(fitted[under >= under.max() / 2], axis=0)
    red, green, blue = np.clip(np.exp(middle) - FLOOR_LEVEL, 0, 255).tolist()
    brightest = int(middle.argmax())
    # A channel that is burnt out no longer follows the light.
    channel = brightest if max(red, green, blue) < 235 else int(np.argsort(middle)[1])
    light = np.exp(GAMMA * (fitted[..., channel] - middle[channel]))
    return (red, green, blue), np.asarray(cv2.resize(light, (width, height)), np.float32)


def reduced_logs(photo: Pixels, longest_px: int, least_px: int = 1) -> Levels:
    return np.log(reduced(photo, longest_px, least_px).astype(np.float32) + FLOOR_LEVEL)


def _plain(logs: Levels) -> Mask:
    """Grain, weave and brush marks raise the limit, up to a point."""
    calm = cv2.GaussianBlur(logs, (3, 3), 0.6)
    ranges = cv2.morphologyEx(calm, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).mean(axis=2)
    return ranges < np.clip(2.5 * np.percentile(ranges, 25), PLAIN_RANGE, 2 * PLAIN_RANGE)


def _best_patch(plain: Mask) -> Mask | None:
    labels, boxes = regions(plain)
    large = np.flatnonzero(boxes[1:, 4] >= LEAST_PATCH_SHARE * plain.size) + 1
    if not large.size:
        return None
    return labels == max(large, key=lambda each: boxes[each, 4] * (1 + _objects_in(labels == each)))


def _objects_in(patch: Mask) -> int:
    _, boxes = regions(~patch)
    return min(int(np.sum(boxes[1:, 4] > patch.size / 2000)), 12)


def _trend(logs: Levels, seen: Mask) -> Levels:
    """A smooth surface through the sheet, held to the levels seen so that it cannot run away."""
    terms = _terms(*seen.shape)
    step = max(1, int(seen.sum()) // 3000)
    known, levels = terms[seen][::step].astype(np.float64), logs[seen][::step]
    stiffness = np.diag([0, *[1e-4 * len(known)] * (terms.shape[2] - 1)])
    weights = np.linalg.solve(known.T @ known + stiffness, known.T @ levels).astype(np.float32)
    return np.clip(terms @ weights, levels.min(axis=0) - 0.1, levels.max(axis=0) + 0.05)


def _terms(height: int, width: int) -> NDArray[np.float32]:
    down, across = (np.linspace(-1, 1, side, dtype=np.float32) for side in (height, width))
    powers = [(first, second) for first in range(5) for second in range(5 - first)]
    return np.stack([np.outer(down**first, across**second) for first, second in powers], axis=2)


def _spread(stray: Levels, seen: Mask) -> Levels:
    """What the trend misses, such as the operator's shadow. It fades away from the sheet seen."""
    weights = seen.astype(np.float32)
    window = (SURVEY_PX // 16 + 1,) * 2
    total = cv2.blur(cv2.blur(stray * weights[..., None], window), window)
    return total / (cv2.blur(cv2.blur(weights, window), window)[..., None] + 0.02)
