"""Lays a scan over a photo of the same spot, by matching it to the starter model's heights."""

from itertools import product

import cv2
import numpy as np
from scipy import fft

from workers.learning.training import load_model
from workers.refusals import CannotAnalyse
from workers.texture.photo.grid import PATCH_PX, middle_of
from workers.texture.photo.networks.texture import network_of
from workers.texture.photo.prediction import predict_heights_mm
from workers.texture.photo.spec import LEARNER

SEARCHED_PX = 260
ANGLES_DEG = [quarter + off for quarter in (0, 90, 180, 270) for off in range(-12, 13, 2)]
LEAST_OVERLAP = 0.4
# After the fine fit. Different spots reach about half of this by chance.
LEAST_CORRELATION = 0.45
FINE_FIT = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 1e-4)
TO_PHOTO = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


def registered(light: np.ndarray, scan_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The part of the photo that the scan covers, and the scan on its grid.

    Always by the starter, so that every model is judged against the same reference.
    """
    if min(*light.shape, *scan_mm.shape) < PATCH_PX or np.isnan(scan_mm).all():
        raise _unregistered()
    seen = _pattern(predict_heights_mm(network_of(load_model(LEARNER)), light))
    scanned = _pattern(scan_mm)
    warp = _refined(seen, scanned, _searched(seen, scanned))
    heights_mm = cv2.warpAffine(
        scan_mm, warp, light.shape[::-1], flags=TO_PHOTO, borderValue=(np.nan,) * 4
    )
    left, top, width, height = cv2.boundingRect(np.isfinite(heights_mm).astype(np.uint8))
    shared = np.s_[top : top + height, left : left + width]
    return light[shared], heights_mm[shared]


def _pattern(heights_mm: np.ndarray) -> np.ndarray:
    """Stones and voids alone, and 0 where there is no height."""
    known = np.isfinite(heights_mm)
    level = np.where(known, heights_mm - np.nanmean(heights_mm), 0).astype(np.float32)
    band = cv2.GaussianBlur(level, (0, 0), 1.2) - cv2.GaussianBlur(level, (0, 0), 7)
    return known * np.tanh(band / (1.5 * band.std() + 1e-9))


def _searched(seen: np.ndarray, scanned: np.ndarray) -> np.ndarray:
    """From photo to scan: every shift, at each angle, both ways up, at half resolution."""
    photo, scan = seen[::2, ::2], middle_of(scanned[::2, ::2], SEARCHED_PX // 2)
    side = int(np.hypot(*scan.shape)) + 1
    shape = [fft.next_fast_len(each + side, real=True) for each in photo.shape]
    spectrum = fft.rfft2(photo, shape)
    best, warp = -np.inf, np.eye(3)
    for mirror, angle_deg in product((1, -1), ANGLES_DEG):
        turn = _turn(scan.shape, side, mirror, angle_deg)
        turned = cv2.warpAffine(scan, turn[:2], (side, side), flags=TO_PHOTO)
        sums = fft.irfft2(spectrum * fft.rfft2(turned, shape).conj(), shape)
        if sums.max() > best:
            at = np.array(np.unravel_index(sums.argmax(), sums.shape))
            down, along = np.where(at >= photo.shape, at - shape, at)
            best, warp = sums.max(), turn @ [[1, 0, -along], [0, 1, -down], [0, 0, 1]]
    cut = (np.array(scanned[::2, ::2].shape) - scan.shape)[::-1] / 2
    warp[:2, 2] = 2 * (warp[:2, 2] + cut)
    return warp[:2].astype(np.float32)


def _turn(scan_shape: tuple[int, ...], side: int, mirror: int, angle_deg: float) -> np.ndarray:
    """From a square that holds the turned scan, back to the scan."""
    turn = np.eye(3)
    turn[:2, :2] = cv2.getRotationMatrix2D((0, 0), angle_deg, 1)[:, :2] * (mirror, 1)
    turn[:2, 2] = (np.array(scan_shape[::-1]) - 1) / 2 - turn[:2, :2] @ np.full(2, (side - 1) / 2)
    return turn


def _refined(seen: np.ndarray, scanned: np.ndarray, warp: np.ndarray) -> np.ndarray:
    """An affine fit takes up a small error of scale, and a phone that was not quite level."""
    known = (scanned != 0).astype(np.uint8)
    try:
        correlation, warp = cv2.findTransformECC(
            seen, scanned, warp, cv2.MOTION_AFFINE, FINE_FIT, known, 1
        )
    except cv2.error as error:
        raise _unregistered() from error
    overlap = cv2.warpAffine(known, warp, seen.shape[::-1], flags=TO_PHOTO).sum()
    if correlation < LEAST_CORRELATION or overlap < LEAST_OVERLAP * min(known.sum(), seen.size):
        raise _unregistered()
    return warp


def _unregistered() -> CannotAnalyse:
    return CannotAnalyse(
        "not_registered",
        "Its photo and scan could not be matched. Check that they show the same spot, at least "
        "50 mm each way and squared up within 12°, and that the photo's scale is right.",
    )
