"""The paper's pictures: each window is transformed alone, by PyWavelets, and coloured."""

import cv2
import numpy as np
import pywt
from numpy.typing import NDArray

from workers.acoustics.classifier.features import HIGHEST_HZ, LOWEST_HZ
from workers.acoustics.classifier.morlet import Floats
from workers.acoustics.classifier.network import PAPER_SIDE_PX

Bytes = NDArray[np.uint8]

# The paper's wavelet, exp(-t²/2 + 6it).
WAVELET, CENTRE_CYCLES = "cmor2.0-0.955", 0.955
FREQUENCIES_HZ = np.geomspace(HIGHEST_HZ, LOWEST_HZ, 64)
COLOURS = 128
# PyWavelets samples its wavelet from a table of 2 ** this, which its default makes too coarse.
PRECISION = 16


def levels_of(windows: Floats, rate_hz: float) -> Bytes:
    """(windows, samples) to (windows, rows, 224), in 128 steps up to each window's own peak."""
    scales = CENTRE_CYCLES * rate_hz / FREQUENCIES_HZ
    centred = windows - windows.mean(axis=1, keepdims=True)
    transform, _ = pywt.cwt(centred, scales, WAVELET, method="fft", precision=PRECISION)
    pressures = np.abs(transform) / np.sqrt(scales, dtype=np.float32)[:, None, None]
    return np.stack([_levels(pressures[:, number]) for number in range(len(windows))])


def _levels(pressures: Floats) -> Bytes:
    narrow = cv2.resize(pressures, (PAPER_SIDE_PX, len(pressures)), interpolation=cv2.INTER_AREA)
    return np.rint((COLOURS - 1) * narrow / max(narrow.max(), 1e-20)).astype(np.uint8)


def images_of(levels: Bytes) -> Bytes:
    """(windows, 224, 224, 3)"""
    coloured = (cv2.applyColorMap(each * (256 // COLOURS), cv2.COLORMAP_JET) for each in levels)
    return np.stack([cv2.resize(each, (PAPER_SIDE_PX, PAPER_SIDE_PX)) for each in coloured])
