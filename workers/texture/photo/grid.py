"""The one grid that the networks work on, and how photos and heights are put on it."""

import cv2
import numpy as np

from workers.formats.photos import Pixels
from workers.images import regridded
from workers.texture.frame.markers import grey_of
from workers.texture.mpd import SEGMENT_MM

PITCH_MM = 0.5
PATCH_PX = 96
GAMMA = 2.2
SURROUND_PX = 71
# In multiples of the surrounding light. Beyond these, exposure decides what a camera records.
DARKEST, BRIGHTEST = 0.04, 3.0
LOG_BRIGHTEST = float(np.log(BRIGHTEST + DARKEST))
# A Gaussian that halves the 2.4 mm wave, as the low-pass filter of ISO 13473-1 does.
LOW_PASS_SD_MM = 0.45
RUN_MM = 50


def on_grid(field: np.ndarray, spacing_mm: float, row_spacing_mm: float = 0) -> np.ndarray:
    """Averages along an axis that is finer than the grid, and interpolates along a coarser one."""
    rows, columns = field.shape[:2]
    sides_mm = columns * spacing_mm, rows * (row_spacing_mm or spacing_mm)
    across, down = (max(1, round(side_mm / PITCH_MM)) for side_mm in sides_mm)
    return regridded(field, across, down, cv2.INTER_CUBIC)


def middle_of(field: np.ndarray, most_px: int) -> np.ndarray:
    """Equal margins are cut from opposite sides, so that a turned photo keeps the same part."""
    top, left = (max(0, side - most_px) // 2 for side in field.shape[:2])
    return field[top : field.shape[0] - top, left : field.shape[1] - left]


def whole_segments(field: np.ndarray) -> np.ndarray:
    """MPD drops what is left after its last segment, and a turn would change which end that is."""
    segment_px = round(SEGMENT_MM / PITCH_MM)
    top, left = (side % segment_px // 2 if side > segment_px else 0 for side in field.shape[:2])
    return field[top : field.shape[0] - top, left : field.shape[1] - left]


def relative_light(photo: Pixels) -> np.ndarray:
    """The log of each point's light over the median around it, which exposure leaves alone."""
    grey = np.ascontiguousarray(grey_of(photo))
    reach = SURROUND_PX // 2
    # OpenCV's own border repeats the last row, which would outvote the rest.
    padded = cv2.copyMakeBorder(grey, reach, reach, reach, reach, cv2.BORDER_REFLECT)
    median = cv2.medianBlur(padded, SURROUND_PX)[reach:-reach, reach:-reach]
    surround = cv2.blur(median.astype(np.float32), (reach, reach))
    ratio = (grey / np.maximum(surround, 1)) ** GAMMA
    return np.log(np.minimum(ratio, BRIGHTEST) + DARKEST)


def peak_depth_mm(heights_mm: np.ndarray) -> float:
    """MPD's measure, peak above mean in 50 mm, but both ways and on a patch of any size."""
    smooth_mm = cv2.GaussianBlur(heights_mm, (0, 0), LOW_PASS_SD_MM / PITCH_MM)
    runs = [
        run
        for lines in (smooth_mm, smooth_mm.T)
        for run in _runs(lines, min(lines.shape[1], round(RUN_MM / PITCH_MM)))
    ]
    return float(np.concatenate([run.max(axis=1) - run.mean(axis=1) for run in runs]).mean())


def _runs(lines: np.ndarray, length_px: int) -> list[np.ndarray]:
    starts = even_starts(lines.shape[1], length_px, length_px)
    return [lines[:, start : start + length_px] for start in starts]


def even_starts(side_px: int, piece_px: int, stride_px: int) -> list[int]:
    """Pieces that cover a side, placed alike from either end."""
    spare_px = side_px - piece_px
    starts = np.linspace(0, spare_px, -(-spare_px // stride_px) + 1)
    first_half = {int(start) for start in starts if start <= spare_px / 2 + 1e-9}
    return sorted(first_half | {spare_px - start for start in first_half})
