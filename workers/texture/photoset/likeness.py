"""Whether two photos show the same spot, from small top-down pictures of their windows."""

from collections.abc import Sequence
from itertools import combinations

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from workers.formats.photos import Pixels
from workers.texture.frame.layout import MEASURED_MM
from workers.texture.frame.markers import Markers
from workers.texture.frame.window import window_of
from workers.texture.photoset.matching import log_light, pattern_of

Fingerprint = NDArray[np.int8]

PITCH_MM = 1.5
SHAPE = round(MEASURED_MM[1] / PITCH_MM), round(MEASURED_MM[0] / PITCH_MM)
# Pavement lies below the paper, so it slides between photos by up to this much.
SLIDE_PX = 6
# Different spots correlate by chance, with a standard deviation of about 0.02 at any one slide.
SAME_SPOT = 0.22
LEVELS_PER_SD = 40
# In the log of the light. The blackest fresh asphalt has several times as much.
LEAST_DETAIL = 0.008


def fingerprint_of(grey: Pixels, markers: Markers) -> Fingerprint | None:
    """None for a window that is mostly blank: not cut out, covered, or black."""
    light = log_light(window_of(grey, markers, PITCH_MM).pixels)
    if np.median(np.abs(np.diff(light))) < LEAST_DETAIL:
        return None
    return np.rint(LEVELS_PER_SD * pattern_of(light)).clip(-127, 127).astype(np.int8)


def likeness(one: Fingerprint, other: Fingerprint) -> float:
    """The best correlation over every slide."""
    middle = other[SLIDE_PX:-SLIDE_PX, SLIDE_PX:-SLIDE_PX].astype(np.float32)
    return float(cv2.matchTemplate(one.astype(np.float32), middle, cv2.TM_CCOEFF_NORMED).max())


def spots_of(fingerprints: Sequence[Fingerprint]) -> list[list[int]]:
    """Positions in `fingerprints`, by spot. Photos from opposite sides link through the others."""
    alike = np.zeros((len(fingerprints),) * 2, dtype=bool)
    for row, column in combinations(range(len(fingerprints)), 2):
        alike[row, column] = likeness(fingerprints[row], fingerprints[column]) > SAME_SPOT
    count, spots = connected_components(alike, directed=False)
    return [np.flatnonzero(spots == spot).tolist() for spot in range(count)]
