"""What a phone makes of the light: blur, noise, a tone curve, sharpening and JPEG."""

import io

import cv2
import numpy as np
from PIL import Image

from workers.formats.photos import Pixels, jpeg_of
from workers.texture.photo.simulation.fields import PITCH_MM, blurred, log_uniform

FROM_AFAR_SHARE = 0.25


def photograph(rng: np.random.Generator, radiance: np.ndarray, is_rough: bool) -> Pixels:
    """A rough photo may be soft, coarse or badly exposed, up to the limits of the method."""
    light = blurred(radiance, rng.uniform(0.05, 0.25 if is_rough else 0.08))
    light = light / light.mean() + log_uniform(rng, 0.003, 0.1)
    is_coarse = is_rough and rng.random() < FROM_AFAR_SHARE
    zoom = PITCH_MM / rng.uniform(0.35, 0.9) if is_coarse else 1
    light = cv2.resize(light, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    light *= log_uniform(rng, 0.025, 0.5) if is_rough else 0.18
    grain = rng.standard_normal(light.shape, dtype=np.float32)
    light += grain * np.sqrt((light + 0.005) / log_uniform(rng, 1500, 30_000))
    tinted = _developed(rng, light)[..., None] * _tint(rng)
    saved = jpeg_of(np.rint(255 * tinted.clip(0, 1)).astype(np.uint8), int(rng.integers(70, 97)))
    pixels = np.asarray(Image.open(io.BytesIO(saved)))
    return np.asarray(cv2.resize(pixels, radiance.shape[::-1], interpolation=cv2.INTER_CUBIC))


def _developed(rng: np.random.Generator, light: np.ndarray) -> np.ndarray:
    tones = np.maximum(1.055 * light.clip(0, 1) ** (1 / rng.uniform(2.1, 2.6)) - 0.055, 0)
    tones += max(0, rng.uniform(-0.5, 0.7)) * (tones * tones * (3 - 2 * tones) - tones)
    softer = cv2.GaussianBlur(tones, (0, 0), rng.uniform(0.7, 1.6))
    return tones + max(0, rng.uniform(-0.6, 0.9)) * (tones - softer)


def _tint(rng: np.random.Generator) -> np.ndarray:
    """Between blue shade and red stone."""
    warmth = rng.normal(0.02, 0.05)
    return np.array([1 + warmth, 1, 1 - warmth], np.float32)
