"""Resizing images and drawing noise, for the methods that work on pictures."""

import cv2
import numpy as np


def reduced(image: np.ndarray, longest_px: int, least_px: int = 1) -> np.ndarray:
    """No side ends up under `least_px`, however narrow the image."""
    shrink = min(1.0, longest_px / max(image.shape[:2]))
    size = [max(least_px, round(side * shrink)) for side in image.shape[1::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def regridded(image: np.ndarray, columns: int, rows: int, interpolation: int) -> np.ndarray:
    """Averages where the new grid is coarser and interpolates where it is finer, axis by axis."""
    smaller = min(columns, image.shape[1]), min(rows, image.shape[0])
    averaged = cv2.resize(image, smaller, interpolation=cv2.INTER_AREA)
    return cv2.resize(averaged, (columns, rows), interpolation=interpolation)


def smooth_noise(rng: np.random.Generator, shape: tuple[int, ...], grain_px: float) -> np.ndarray:
    """With a deviation of about 1, and features about two grains across."""
    coarse = rng.standard_normal([int(side / grain_px) + 3 for side in shape], dtype=np.float32)
    return 1.15 * cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)
