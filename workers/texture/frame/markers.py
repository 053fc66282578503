"""Finding the frame in a photo: its markers' corners to a fraction of a pixel, and their blur."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from workers.formats.photos import Pixels
from workers.texture.frame.layout import MARKER_CORNERS_MM, MARKER_MM, Points

DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
FEWEST_MARKERS = 6
# The second size finds a frame that is small in the photo.
SEARCH_SIZES_PX = (1000, 2000)
ENOUGH_MARKERS = 18
# Curl and lens distortion move a true marker less than this from where a flat sheet would put it.
MISPLACED_MM = 6.0
# Each edge is crossed at these shares of its length, from inside the black border to the paper.
ALONG_EDGE = np.linspace(0.12, 0.88, 24)
ACROSS_EDGE_MM = np.linspace(-1.8, 1.8, 37)
PLATEAU = 5
LINEAR_LIGHT = ((np.arange(256) / 255) ** 2.2).astype(np.float32)


@dataclass(frozen=True)
class Markers:
    """`corners_px` is markers × 4 × (x, y). `blur_mm` is the σ of the edges, at its worst angle."""

    ids: NDArray[np.intp]
    corners_px: Points
    blur_mm: float

    @property
    def corners_mm(self) -> Points:
        return MARKER_CORNERS_MM[self.ids]

    @property
    def px_per_mm(self) -> float:
        sides = self.corners_px - np.roll(self.corners_px, 1, axis=1)
        return float(np.linalg.norm(sides, axis=-1).mean() / MARKER_MM)

    def homography(self) -> Points:
        """From the sheet's mm to the photo's pixels, as if the sheet were flat."""
        found, _ = cv2.findHomography(
            self.corners_mm.reshape(-1, 2), self.corners_px.reshape(-1, 2)
        )
        return np.asarray(found, dtype=float)


def grey_of(image: Pixels) -> Pixels:
    return image if image.ndim == 2 else np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))


def find_markers(image: Pixels) -> Markers | None:
    """None if the photo shows too little of the frame."""
    grey = grey_of(image)
    ids, corners_px = _search(grey, SEARCH_SIZES_PX[0])
    if len(ids) < ENOUGH_MARKERS and max(grey.shape) > SEARCH_SIZES_PX[0]:
        closer = _search(grey, SEARCH_SIZES_PX[1])
        ids, corners_px = max((ids, corners_px), closer, key=lambda found: len(found[0]))
    if len(ids) < FEWEST_MARKERS:
        return None
    for _ in range(2):
        corners_px, spreads_mm = _on_edges(grey, corners_px)
    sound = np.isfinite(corners_px).all(axis=(1, 2))
    if sound.sum() < FEWEST_MARKERS:
        return None
    blur_mm = max(np.median(spreads_mm[sound, sides::2]) for sides in (0, 1))
    return Markers(ids[sound], corners_px[sound], float(blur_mm))


def _search(grey: Pixels, longest_px: int) -> tuple[NDArray[np.intp], Points]:
    step = math.ceil(max(grey.shape) / longest_px / 1.1)
    if min(grey.shape) < 8 * step:
        return np.empty(0, np.intp), np.empty((0, 4, 2))
    small = cv2.resize(grey, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    quads, numbers, _ = _detector().detectMarkers(small)
    ids = np.array([] if numbers is None else numbers, dtype=np.intp).ravel()
    corners_px = (np.array(quads, dtype=float).reshape(-1, 4, 2) + 0.5) * step - 0.5
    ours = ids < len(MARKER_CORNERS_MM)
    return _in_place(ids[ours], corners_px[ours])


def _detector() -> cv2.aruco.ArucoDetector:
    settings = cv2.aruco.DetectorParameters()
    # One wide threshold window: narrow ones trace every stone, which takes far longer.
    settings.adaptiveThreshWinSizeMin = settings.adaptiveThreshWinSizeMax = 31
    settings.adaptiveThreshConstant = 12
    settings.minMarkerPerimeterRate = 0.05
    return cv2.aruco.ArucoDetector(DICTIONARY, settings)


def _in_place(ids: NDArray[np.intp], corners_px: Points) -> tuple[NDArray[np.intp], Points]:
    """Drops stones that passed for markers, and the markers of any other sheet in view."""
    if len(ids) < FEWEST_MARKERS:
        return ids, corners_px
    sheet_mm = MARKER_CORNERS_MM[ids].reshape(-1, 2)
    found, fits = cv2.findHomography(corners_px.reshape(-1, 2), sheet_mm, cv2.RANSAC, MISPLACED_MM)
    kept = fits.reshape(-1, 4).all(axis=1) if found is not None else np.zeros(len(ids), bool)
    return ids[kept], corners_px[kept]


def _on_edges(grey: Pixels, corners_px: Points) -> tuple[Points, Points]:
    """Corners as the crossings of lines fitted to whole edges, which blur does not round off."""
    sides = np.roll(corners_px, -1, axis=1) - corners_px
    outward = (np.roll(sides, 1, axis=1) - np.roll(sides, -1, axis=1)) / (2 * MARKER_MM)
    feet = corners_px[:, :, None] + ALONG_EDGE[:, None] * sides[:, :, None]
    samples = feet[..., None, :] + ACROSS_EDGE_MM[:, None] * outward[:, :, None, None]
    shifts_mm, spreads_mm = _edge_profiles(grey, samples)
    ends_mm = shifts_mm @ np.linalg.pinv(np.column_stack([1 - ALONG_EDGE, ALONG_EDGE])).T
    own = ends_mm[..., :1] * outward
    previous = np.roll(ends_mm[..., 1:] * outward, 1, axis=1)
    return corners_px + own + previous, spreads_mm


def _edge_profiles(grey: Pixels, samples_px: Points) -> tuple[Points, Points]:
    """How far out each crossing meets its edge, and each edge's σ. NaN where it has no contrast."""
    places = np.nan_to_num(samples_px).reshape(-1, len(ACROSS_EDGE_MM), 2).astype(np.float32)
    levels = cv2.remap(grey, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    light = LINEAR_LIGHT[np.asarray(levels, np.uint8)].reshape(samples_px.shape[:-1])
    black = light[..., :PLATEAU].mean(axis=-1, keepdims=True)
    white = light[..., -PLATEAU:].mean(axis=-1, keepdims=True)
    rise = (light - black) / np.where(white > 1.3 * black, white - black, np.nan)
    shifts_mm = ACROSS_EDGE_MM[-1] - np.trapezoid(rise, ACROSS_EDGE_MM)
    rise = rise.clip(0, 1)
    spreads_mm = math.sqrt(math.pi) * np.trapezoid(rise * (1 - rise), ACROSS_EDGE_MM)
    return shifts_mm, np.median(spreads_mm, axis=-1)
