"""Cut-offs on how much of bare stone's light a pixel sends back.

The paper's are on hue and value, and hold only in its cabinet. These are relative.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from workers.coating.film import THICK
from workers.coating.surface.colour import Light
from workers.coating.surface.cues import View
from workers.coating.surface.design import Design, Judgement

# Stone whose red exceeds its blue by this share can be told from glare by colour.
WARM_STONE = 0.25
# JPEG smears colour, so a bare ridge may show only this share of its warmth.
SMEAR = 0.6


@dataclass
class Thresholds:
    design: Design

    def judge(self, view: View) -> Judgement:
        cutoffs, (stone_share, red_share) = self.design.cutoffs, shares_of(view)
        thinner = (red_share > cutoffs.thin).astype(np.uint8) + (red_share > cutoffs.insufficient)
        bareness = np.log((stone_share + np.float32(1e-3)) / np.float32(cutoffs.bare))
        return Judgement(view.closeup, bareness, np.uint8(THICK) - thinner)


def shares_of(view: View) -> tuple[Light, Light]:
    """In the weakest channel, which a mirrored sheet adds least to; and in red."""
    stone = view.stone
    weakest = (view.lit / stone[:, None, None]).min(axis=0)
    if stone[0] - stone[2] > WARM_STONE * stone[0]:
        # Glare has the lamp's colour, so it cancels from a difference between channels.
        warmth = (view.lit[0] - view.lit[2]) / (stone[0] - stone[2])
        weakest = np.minimum(weakest, warmth.clip(0) / np.float32(SMEAR))
    glint = np.ones((2 * int(view.closeup.stone_px / 70) + 1,) * 2, np.uint8)
    red = cv2.blur(view.matt[0] / stone[0], (3, 3))
    weakest, red = (cv2.morphologyEx(each, cv2.MORPH_OPEN, glint) for each in (weakest, red))
    return np.asarray(weakest, np.float32), np.asarray(red, np.float32)
