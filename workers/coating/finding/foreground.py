"""What lies on the sheet, as against the sheet itself and the shadows on it.

A shadow keeps the sheet's hue and smoothness, and is seldom black. A stone differs in at least
one of the three, so each is tested in turn, and the outline is then drawn along the nearest edge.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from workers.coating.finding.masks import (
    Floats,
    Mask,
    chosen,
    closed,
    grown,
    opened,
    regions,
    resized,
    share_in,
    shrunk,
)
from workers.coating.finding.sheet import FLOOR_LEVEL, Sheet
from workers.coating.lighting import Pixels

# From red, green and blue to grey and two opponent colours.
OPPONENTS = np.array(
    [[1 / 3, 1 / 3, 1 / 3], [0.707, -0.707, 0], [0.408, 0.408, -0.816]], np.float32
)
# Above this saturation, colour alone tells stones from the sheet.
VIVID = 0.33
# Grey levels as a share of the sheet's: about an eighth and a fifth of its light.
DARKEST_SHADOW, DARKEST_HARD_SHADOW = 0.42, 0.5
# The maximum image of so many lights has no shadows, so what is dark beside a stone is its flank,
# mirroring the sheet.
SHADOWLESS_LIGHTS, DARKEST_FOOT, FLANK_PX = 6, 0.68, 6
# A change of log level per pixel that the edge of a soft shadow stays under.
SOFT_EDGE = 0.05
LOG_LEVELS = np.rint(np.log1p(np.arange(256) / FLOOR_LEVEL) * 82).astype(np.uint8)


@dataclass(frozen=True)
class Contrast:
    """Each pixel against the empty sheet at the same place."""

    # The grey level as a share of the sheet's.
    shade: Floats
    is_off_colour: Mask
    is_vivid: bool
    seen: Mask


def foreground(photo: Pixels, sheet: Sheet, lights: int = 1) -> Mask:
    contrast = _contrast(photo, sheet)
    is_unlike = contrast.is_off_colour | (contrast.shade < DARKEST_SHADOW)
    if lights >= SHADOWLESS_LIGHTS:
        is_unlike |= (contrast.shade < DARKEST_FOOT) & grown(is_unlike, FLANK_PX)
    if contrast.is_vivid:
        return opened(_filled(is_unlike, ~is_unlike & (contrast.shade > DARKEST_HARD_SHADOW)), 2)
    return _on_a_dull_sheet(photo, contrast, is_unlike, sheet.is_dark)


def _on_a_dull_sheet(photo: Pixels, contrast: Contrast, is_unlike: Mask, is_dark: bool) -> Mask:
    is_rough = _rough(photo, contrast)
    stray = np.abs(contrast.shade - 1)
    is_level = (stray < 0.04 + 4 * _usual(stray, contrast.seen)) & ~is_unlike
    sheet_like = _sheet_like(contrast, is_unlike, is_rough, is_level, is_dark)
    sheet_like |= _halos(contrast, is_level, sheet_like)
    sheet_like |= _chinks(is_level, is_unlike, sheet_like)
    things = opened(_filled(closed(~sheet_like, 1), sheet_like), 3)
    is_grained = shrunk(things, 12) if is_dark else is_unlike | (shrunk(is_rough, 3) & ~is_level)
    things = _snapped(photo, things, shrunk(things, 3) & (is_grained | (contrast.shade > 1.15)))
    return opened(_filled(closed(things, 4 if is_dark else 1), sheet_like), 2)


def _contrast(photo: Pixels, sheet: Sheet) -> Contrast:
    grey, red, yellow = _opponents(cv2.GaussianBlur(photo, (3, 3), 0).astype(np.float32))
    small = _grey_and_colour(sheet.levels)
    is_vivid = bool(np.median(small[1][sheet.seen]) > VIVID)
    sheet_grey, saturation, cosine, sine = (cv2.resize(it, photo.shape[1::-1]) for it in small)
    # The pixel's colour along the sheet's hue, and across it.
    along, across = (red * cosine + yellow * sine) / grey, abs(yellow * cosine - red * sine) / grey
    shade, seen = grey / sheet_grey, resized(sheet.seen, photo.shape)
    if is_vivid:
        is_off_colour = _off_a_vivid_colour(along / saturation, across / saturation, shade)
    else:
        slack = 0.03 + (1 + 3 * _usual(across * grey, seen)) / grey
        is_off_colour = _off_a_dull_colour(along, across, saturation, slack)
    return Contrast(shade, is_off_colour, is_vivid, seen)


def _opponents(levels: Floats) -> tuple[Floats, Floats, Floats]:
    grey, red, yellow = cv2.split(cv2.transform(levels, OPPONENTS))
    return grey + FLOOR_LEVEL, red, yellow


def _grey_and_colour(levels: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Grey, saturation, and the cosine and sine of the hue."""
    grey, red, yellow = _opponents(levels)
    hue = np.arctan2(yellow, red)
    return grey, np.hypot(red, yellow) / grey + 1e-3, np.cos(hue), np.sin(hue)


def _off_a_vivid_colour(along: Floats, across: Floats, shade: Floats) -> Mask:
    """Bounced light deepens a shadow's colour. By how much is read from the half shadows."""
    in_half_shadow = (shade[::3, ::3] > 0.6) & (shade[::3, ::3] < 0.85) & (along[::3, ::3] > 0.85)
    sample = along[::3, ::3][in_half_shadow]
    deepening = float(np.clip(np.median(sample), 1, 1.4)) if sample.size else 1.0
    least = 0.68 + (deepening - 1) * np.clip(2 - 2 * shade, 0, 1)
    return (along < least) | (across > 0.1 + 0.42 * along)


def _off_a_dull_colour(along: Floats, across: Floats, saturation: Floats, slack: Floats) -> Mask:
    is_paler = along < 0.68 * saturation - slack
    is_deeper = along > saturation * (1.3 + 4 * saturation) + slack
    return is_paler | is_deeper | (across > 0.4 * saturation + slack)


def _usual(values: Floats, seen: Mask) -> float:
    sample = values[::5, ::5][seen[::5, ::5]]
    return float(np.median(sample)) if sample.size else 0.0


def _rough(photo: Pixels, contrast: Contrast) -> Mask:
    """A median keeps straight edges, so a hard shadow leaves nothing behind and grain does."""
    grey = cv2.GaussianBlur(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY), (3, 3), 0)
    calm = cv2.medianBlur(grey, 9)
    # It rounds corners off, though, so the strongest edges are left out.
    is_even = cv2.morphologyEx(calm, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) < 20
    grain = np.minimum(cv2.absdiff(grey, calm), 8) * is_even
    roughness = cv2.blur(grain.astype(np.float32), (5, 5))
    return roughness > 0.2 + 2 * _usual(roughness, contrast.seen)


def _sheet_like(
    contrast: Contrast, is_unlike: Mask, is_rough: Mask, is_level: Mask, is_dark: bool
) -> Mask:
    """Smooth regions that fade into the lit sheet, and hard shadows as flat as the sheet is."""
    shade = contrast.shade
    logs = cv2.GaussianBlur(np.log(shade), (3, 3), 0)
    slope = cv2.magnitude(cv2.Sobel(logs, -1, 1, 0), cv2.Sobel(logs, -1, 0, 1)) / 8
    usual = _usual(slope, contrast.seen)
    steepest = (SOFT_EDGE / 4 if is_dark else SOFT_EDGE) + 2 * usual
    labels, boxes = regions(opened(~is_unlike & ~is_rough & (slope < steepest), 1))
    fades = share_in(labels, boxes, contrast.seen if is_dark else is_level) > 0.1
    if is_dark:
        return chosen(labels, fades)
    is_flat = (slope < 0.004 + 2.5 * usual) & (shade < 1) & (shade > DARKEST_HARD_SHADOW)
    is_hard_shadow = (share_in(labels, boxes, is_flat) > 0.4) & (boxes[:, 4] > 40)
    return chosen(labels, fades | is_hard_shadow)


def _halos(contrast: Contrast, is_level: Mask, sheet_like: Mask) -> Mask:
    """The camera's sharpening makes the sheet rough beside anything black."""
    labels, boxes = regions(opened(is_level, 1) & grown(contrast.shade < DARKEST_SHADOW, 7))
    return chosen(labels, share_in(labels, boxes, grown(sheet_like, 3)) > 0.2)


def _chinks(is_level: Mask, is_unlike: Mask, sheet_like: Mask) -> Mask:
    """Little of a narrow gap between coloured stones is smooth, but it has the sheet's tone."""
    labels, boxes = regions(is_level)
    is_chink = (boxes[:, 4] < 400) & (share_in(labels, boxes, grown(is_unlike, 7)) > 0.6)
    return chosen(labels, is_chink & (share_in(labels, boxes, sheet_like) > 0))


def _filled(things: Mask, sheet_like: Mask) -> Mask:
    """Fills glare and reflections, but not the gaps between touching stones."""
    labels, boxes = regions(~things)
    is_gap = (share_in(labels, boxes, sheet_like) > 0.5) & (boxes[:, 4] >= 12)
    return ~chosen(labels, is_gap)


def _snapped(photo: Pixels, things: Mask, cores: Mask) -> Mask:
    """Between the cores and the sheet, the outline is drawn along the steepest edge."""
    markers = np.pad(~things + 2 * cores.astype(np.int32), 1)
    logs = cv2.LUT(cv2.GaussianBlur(photo, (3, 3), 0), LOG_LEVELS)
    cv2.watershed(cv2.copyMakeBorder(logs, 1, 1, 1, 1, cv2.BORDER_REPLICATE), markers)
    return (markers[1:-1, 1:-1] != 1) & things
