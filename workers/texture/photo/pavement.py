"""Whether a picture looks like pavement: a dull-coloured, irregular texture, alike all over.

The limits are rules of thumb. They turn away the wrong photo, but not every look-alike.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from workers.formats.photos import Pixels
from workers.images import reduced
from workers.texture.frame.markers import grey_of
from workers.texture.photo.grid import middle_of

JUDGED_PX = 512
CELLS = 6
BLACK_LEVEL = 8
LEAST_DETAIL = 0.006
LEAST_EVENNESS = 0.3
MOST_COLOURFULNESS = 0.03
MOST_REGULARITY = 0.35
LEAST_COHERENCE = 0.1
MOST_PATCHINESS = 0.97
# Coarse stones from close up are as patchy as scenery, but more even.
SCENERY_PATCHINESS, SCENERY_EVENNESS = 0.5, 0.58
BURNT_LEVEL, BLACKED_LEVEL, MOST_LOST = 253, 4, 0.6


@dataclass(frozen=True)
class Look:
    # The mean size of fine detail, in the log of the light.
    detail: float
    # The share of the picture that is pure white or black.
    lost: float
    # Fine detail in the plainest cells over that in the busiest.
    evenness: float
    # The spread of the light among large patches, over its spread within them.
    patchiness: float
    # The mean distance from the picture's own tint.
    colourfulness: float
    # The best correlation with itself when shifted well clear.
    regularity: float
    # The correlation between neighbouring pixels, which pure noise lacks.
    coherence: float

    def foreign_sign(self) -> str | None:
        """In words, what no pavement shows, whether in focus or not."""
        signs = {
            "it is mostly pure white or black": self.lost > MOST_LOST,
            "it has too many colours": self.colourfulness > MOST_COLOURFULNESS,
            "it is blank, or badly blurred": self.detail < LEAST_DETAIL,
            "it is only noise": self.coherence < LEAST_COHERENCE,
            "its texture does not fill the picture": self.evenness < LEAST_EVENNESS,
            "it has a regular pattern": self.regularity > MOST_REGULARITY,
        }
        return next((sign for sign, is_found in signs.items() if is_found), None)

    def has_large_shapes(self) -> bool:
        """Blur gives pavement this look too."""
        is_scenery = self.patchiness > SCENERY_PATCHINESS and self.evenness < SCENERY_EVENNESS
        return is_scenery or self.patchiness > MOST_PATCHINESS


def look_of(image: Pixels) -> Look:
    small = reduced(image, JUDGED_PX, least_px=8 * CELLS)
    light = _log_light(small)
    grey, detail = grey_of(small), np.abs(_band(light, 0, 3))
    by_cell = cv2.resize(detail, (CELLS, CELLS), interpolation=cv2.INTER_AREA)
    plainest, busiest = np.quantile(by_cell, [0.1, 0.9])
    fine = _band(light, 0, 8)
    return Look(
        detail=float(detail.mean()),
        lost=float(((grey >= BURNT_LEVEL) | (grey <= BLACKED_LEVEL)).mean()),
        evenness=float(plainest / (busiest + 1e-6)),
        patchiness=float(_band(light, 8, 32).std() / (fine.std() + 1e-6)),
        colourfulness=_colourfulness(small),
        regularity=_regularity(fine),
        coherence=_coherence(image),
    )


def _log_light(image: Pixels) -> np.ndarray:
    return np.log(grey_of(image).astype(np.float32) + BLACK_LEVEL)


def _band(light: np.ndarray, finest_px: float, coarsest_px: float) -> np.ndarray:
    kept = cv2.GaussianBlur(light, (0, 0), finest_px) if finest_px else light
    return kept - cv2.GaussianBlur(light, (0, 0), coarsest_px)


def _colourfulness(image: Pixels) -> float:
    levels = cv2.GaussianBlur(image, (0, 0), 2).astype(np.float32) + BLACK_LEVEL
    shares = (levels / levels.sum(axis=2, keepdims=True)).reshape(-1, 3)
    return float(np.linalg.norm(shares - shares.mean(axis=0), axis=1).mean())


def _regularity(fine: np.ndarray) -> float:
    correlations = np.fft.irfft2(np.abs(np.fft.rfft2(fine)) ** 2, fine.shape)
    rows, columns = (np.abs(np.fft.fftfreq(side, 1 / side)) for side in fine.shape)
    is_clear = np.hypot(rows[:, None], columns) > 20
    return float(correlations[is_clear].max() / (correlations[0, 0] + 1e-6))


def _coherence(image: Pixels) -> float:
    """Judged on the photo's own pixels, since reducing noise makes it look like sand."""
    light = _log_light(np.ascontiguousarray(middle_of(image, JUDGED_PX)))
    fine = _band(light, 0, 8)
    return float((fine * np.roll(fine, 1, axis=1)).mean() / (fine.var() + 1e-9))
