"""The grid that specimens are drawn on, and random fields over it."""

import math

import cv2
import numpy as np

from workers.images import smooth_noise

PITCH_MM = 0.25


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def blurred(field: np.ndarray, sigma_mm: float) -> np.ndarray:
    return cv2.GaussianBlur(field, (0, 0), sigma_mm / PITCH_MM)


def mottle(rng: np.random.Generator, shape: tuple[int, ...], grain_mm: float) -> np.ndarray:
    """Smooth noise with a standard deviation near 1, whose blobs are about `grain_mm` across."""
    return smooth_noise(rng, shape, max(grain_mm / PITCH_MM, 1))


def ramp(field: np.ndarray, width: float) -> np.ndarray:
    """0 well below zero and 1 well above it."""
    return np.clip(0.5 + field / width, 0, 1)
