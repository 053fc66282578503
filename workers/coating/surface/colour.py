"""Between a camera's sRGB levels and linear light, in which ratios survive a change of exposure."""

import cv2
import numpy as np
from numpy.typing import NDArray

from workers.formats.photos import Pixels

Light = NDArray[np.float32]

_LEVELS = np.arange(256) / 255
_LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
_STEPS = 2**14
_ENCODED = np.interp(np.arange(_STEPS + 1) / _STEPS, _LINEAR, np.arange(256)).round()
_LINEAR, _ENCODED = _LINEAR.astype(np.float32), _ENCODED.astype(np.uint8)


def linear(pixels: Pixels) -> Light:
    return np.asarray(cv2.LUT(pixels, _LINEAR), np.float32)


def encoded(light: Light) -> Pixels:
    return np.take(_ENCODED, (light.clip(0, 1) * _STEPS + 0.5).astype(np.uint16))
