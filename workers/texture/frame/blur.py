"""Whether a photo is too blurred to show texture, with the frame in view or without it."""

import cv2
import numpy as np

from workers.formats.photos import Pixels
from workers.images import reduced
from workers.texture.frame.markers import grey_of

# The limit for `Markers.blur_mm` and `Window.blur_mm`.
MOST_BLUR_MM = 0.3
JUDGED_PX = 800
LEAST_SHARPNESS = 1.85
# Large, smooth stones have little fine detail even in focus, but then their edges stand out.
EDGE_POWER, LEAST_EDGE_SHARPNESS, EDGES_STAND_OUT = 4, 1.6, 1.04
DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


def sharpness(image: Pixels, power: int = 1) -> float:
    """How much steeper the picture is at 1 px than at 2.5, in its most smeared direction.

    It is 1 for a picture with no fine detail, whatever the exposure and contrast. A higher
    `power` heeds the steepest edges more.
    """
    small = reduced(grey_of(image), JUDGED_PX, least_px=4).astype(np.float32)
    fine, coarse = (cv2.GaussianBlur(small, (0, 0), sigma) for sigma in (0.8, 2.0))
    return min(_steepness(fine, way, power) / _steepness(coarse, way, power) for way in DIRECTIONS)


def is_blurred(image: Pixels) -> bool:
    """For pavement with no frame. With one, its markers' edges are the surer guide."""
    if (overall := sharpness(image)) >= LEAST_SHARPNESS:
        return False
    return sharpness(image, EDGE_POWER) < max(LEAST_EDGE_SHARPNESS, EDGES_STAND_OUT * overall)


def _steepness(picture: np.ndarray, direction: tuple[int, int], power: int) -> float:
    rises = picture - np.roll(picture, direction, axis=(0, 1))
    return float((np.abs(rises[1:-1, 1:-1]) ** power).mean() ** (1 / power)) + 1e-6
