"""One row of numbers for each chosen pixel of a close-up, for XGBoost."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from workers.coating.lighting import Fused
from workers.coating.surface.closeup import Closeup
from workers.coating.surface.cues import View

Rows = NDArray[np.float32]
PAPER_FEATURE_COUNT, COMPACT_FEATURE_COUNT = 75, 36


def paper_features(fused: Fused, closeup: Closeup, chosen: NDArray[np.bool_]) -> Rows:
    """The paper's Table 2, in its order. Its "average image" is the 30th percentile."""
    average, minimum = (_with_hsv(closeup.gather(each)) for each in (fused.photo, fused.minimum))
    # The frames are gone by now, so this is the deviation image's HSV, not the deviation of HSV.
    deviation = _with_hsv(cv2.convertScaleAbs(closeup.gather(fused.deviation), alpha=2))
    maps = _table_2(average, minimum, deviation)
    return np.hstack([image[chosen] for image in maps], dtype=np.float32)


def compact_features(view: View, chosen: NDArray[np.bool_]) -> Rows:
    places = np.flatnonzero(chosen)
    return np.stack([image.take(places) for image in _surroundings(view)], axis=1)


def _table_2(*images: list[NDArray]) -> Iterator[NDArray]:
    average, minimum, deviation = images
    for spaces, means, medians in (
        (average, (15, 21), (15, 21)),
        (minimum, (15,), (15,)),
        (deviation, (15, 21), ()),
    ):
        yield from spaces
        yield from (cv2.blur(image, (size, size)) for size in means for image in spaces)
        yield from (cv2.medianBlur(image, size) for size in medians for image in spaces)
    rgb = average[0].astype(np.float32)
    yield from (_local_deviation(rgb, size) for size in (15, 21))
    yield cv2.dilate(average[0], np.ones((11, 11), np.uint8))


def _with_hsv(rgb: NDArray) -> list[NDArray]:
    return [rgb, cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV)]


def _local_deviation(image: NDArray, size: int) -> NDArray:
    mean = cv2.blur(image, (size, size))
    return np.sqrt((cv2.blur(image * image, (size, size)) - mean * mean).clip(0))


def _surroundings(view: View) -> Iterator[NDArray]:
    """The cues, their means nearby and farther off, and how rough and how broad they are."""
    cues, near = view.cues, 2 * int(view.closeup.stone_px / 45) + 3
    browning = cues[3] - cues[5]
    yield from (*cues[:11], browning)
    for size in (near, 3 * near):
        on_stone = cv2.blur(cues[11], (size, size)) + np.float32(1e-6)
        yield on_stone
        for cue in (cues[2], cues[3], cues[6], cues[7], cues[9], cues[10], browning):
            yield cv2.blur(cue, (size, size)) / on_stone
        for cue in (cues[3], cues[7]):
            ripple = np.abs(cue - cv2.blur(cue, (3, 3)))
            yield cv2.blur(ripple, (size, size))
        square = np.ones((size, size), np.uint8)
        yield cv2.morphologyEx(cues[2], cv2.MORPH_OPEN, square)
        yield cv2.dilate(cues[2], square)
