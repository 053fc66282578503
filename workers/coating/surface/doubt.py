"""What speaks against bare stone, in log odds. It corrects the starter, which knows no real tray.

The constants were set on the tuning trays and on real ones.
"""

import cv2
import numpy as np

from workers.coating.surface.colour import Light
from workers.coating.surface.cues import TOE, View

STAINED_BESIDE_SHEET, STAINED_BESIDE_STONE = 0.07, 0.45
SHADED_BESIDE_SHEET = 0.02
# Red less blue, over the brightness: stone that is grey, and stone that is plainly brown.
GREY_STONE, BROWN_STONE = 0.2, 0.4
# In linear light: what a camera makes of black, which counts for more in a dark photo.
CAMERA_BLACK = 0.0035
# The share of the way from the stone's hue to the sheet's that light off the sheet can tint stone.
MOST_TINT = 0.45
# Hues nearer than this, in log colour, cannot be told apart.
LEAST_HUE_GAP = 0.6
GLINT_BESIDE_SHEET, GLINT_BESIDE_STONE, BLACK_BESIDE_STONE = 0.6, 1.15, 0.25
# As shares of the bare photo's stone: a tray's palest surface when it is stone, and when film.
PALEST_STONE, PALEST_FILM = 0.7, 0.45
ANYWHERE, OF_DARKNESS, OF_TINT, OF_GLINTS, OF_DULLNESS = 0.5, 8, 16, 10, 2


def doubt_of_bare(view: View) -> Light:
    doubts = OF_DARKNESS * _darkness(view), OF_TINT * _excess_tint(view), OF_GLINTS * _glints(view)
    return np.sum(doubts, axis=0) + np.float32(ANYWHERE + OF_DULLNESS * _dullness(view))


def _darkness(view: View) -> Light:
    """Rendered stone may be dull and still bare, but real stone so dark is stained."""
    share = STAINED_BESIDE_SHEET + (SHADED_BESIDE_SHEET - STAINED_BESIDE_SHEET) * _shade(view)
    least = np.minimum(share * view.sheet.max(), STAINED_BESIDE_STONE * view.stone.max())
    return -np.log((view.lit.mean(axis=0) / (least + CAMERA_BLACK)).clip(1e-3, 1))


def _shade(view: View) -> Light:
    """1 where a surface is as brown as the stone: shade keeps that hue, and bitumen is grey."""
    red, _, blue = view.lit
    brown = cv2.blur(red - blue, (3, 3)) / (cv2.blur(view.lit.mean(axis=0), (3, 3)) + 1e-4)
    stone = float((view.stone[0] - view.stone[2]) / view.stone.mean())
    is_telling = float(np.interp(stone, (GREY_STONE, BROWN_STONE), (0, 1)))
    return is_telling * (2 * brown / max(stone, GREY_STONE) - 1).clip(0, 1)


def _excess_tint(view: View) -> Light:
    """A surface of the sheet's own hue is bitumen that mirrors it."""
    gap = np.log(view.sheet / view.stone * (view.stone.max() / view.sheet.max()) + 5 * TOE)
    gap -= gap.mean()
    # The cues are half the logarithm of each channel's share of bare stone.
    tint = np.tensordot(2 * gap / max(gap @ gap, LEAST_HUE_GAP**2), view.cues[:3], 1)
    return (tint - np.float32(MOST_TINT)).clip(0)


def _dullness(view: View) -> float:
    """1 where nothing on the tray comes near the bare photo's stone."""
    share = view.palest.mean() / view.stone.mean() if view.reference else 1
    return float(np.interp(share, (PALEST_FILM, PALEST_STONE), (1, 0)))


def _glints(view: View) -> Light:
    """About 1 on and beside lines that are brighter than any stone, with black on both sides."""
    brightness, stone = view.lit.mean(axis=0), view.stone.mean()
    square = np.ones((2 * int(view.closeup.stone_px / 30) + 3,) * 2, np.uint8)
    is_on_black = cv2.morphologyEx(brightness, cv2.MORPH_OPEN, square) < BLACK_BESIDE_STONE * stone
    is_bright = brightness > max(GLINT_BESIDE_SHEET * view.sheet.max(), GLINT_BESIDE_STONE * stone)
    glints = cv2.dilate((is_on_black & is_bright).view(np.uint8), np.ones((3, 3), np.uint8))
    return np.asarray(cv2.blur(glints.astype(np.float32), (3, 3)), np.float32)
