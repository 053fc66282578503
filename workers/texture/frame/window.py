"""The pavement in the frame's window, from one photo, as if seen from straight above."""

from dataclasses import dataclass

import cv2
import numpy as np

from workers.formats.photos import Pixels
from workers.texture.frame.layout import MEASURED_MM, Points, corners_of
from workers.texture.frame.markers import Markers


@dataclass(frozen=True)
class Window:
    """`pixels` covers `MEASURED_MM`, upright as printed. `whole` is false if the photo cuts it."""

    pixels: Pixels
    mm_per_px: float
    photo_mm_per_px: float
    blur_mm: float
    whole: bool


def window_of(image: Pixels, markers: Markers, mm_per_px: float, print_scale: float = 1) -> Window:
    """`print_scale` is the scale bar's length over `SCALE_BAR_MM`."""
    step_mm = mm_per_px / print_scale
    size = np.rint(np.array(MEASURED_MM) / step_mm).astype(int)
    # Warping at about the photo's own resolution and then averaging avoids aliasing.
    fine = max(1, round(step_mm * markers.px_per_mm))
    left_mm, top_mm = -(size * fine - 1) / 2 * step_mm / fine
    to_sheet = np.array([[step_mm / fine, 0, left_mm], [0, step_mm / fine, top_mm], [0, 0, 1]])
    warped = cv2.warpPerspective(
        image,
        markers.homography() @ to_sheet,
        (size * fine).tolist(),
        flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
    )
    return Window(
        np.asarray(cv2.resize(warped, size.tolist(), interpolation=cv2.INTER_AREA)),
        mm_per_px,
        print_scale / markers.px_per_mm,
        print_scale * markers.blur_mm,
        shows_whole_window(image, markers),
    )


def window_corners_px(markers: Markers, size_mm: tuple[float, float] = MEASURED_MM) -> Points:
    return np.asarray(cv2.perspectiveTransform(corners_of(size_mm)[None], markers.homography())[0])


def shows_whole_window(image: Pixels, markers: Markers) -> bool:
    corners_px = window_corners_px(markers)
    return bool(((corners_px >= 0) & (corners_px < image.shape[1::-1])).all())
