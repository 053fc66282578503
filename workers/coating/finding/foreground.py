"""What lies on the sheet, as against the sheet itself and the shadows on it.

A shadow keeps the sheet's hue and smoothness, and is seldom black. A stone differs in at least
one of the three, so each is tested in turn, and the outline is then drawn along the nearest edge.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from workers.coating.finding.masks import (
    Mask,
    chosen,
    closed,
    opened,
    regions,
    share_in,
    shrunk,
)
from workers.coating.finding.sheet import FLOOR_LEVEL, Sheet
from workers.coating.lighting import Levels, Pixels

# From red, green and blue to grey and two opponent colours.
OPPONENTS = np.array(
    [[1 / 3, 1 / 3, 1 / 3], [0.707, -0.707, 0], [0.408, 0.408, -0.816]], np.float32
)
# Above this saturation, colour alone tells stones from the sheet.
VIVID = 0.33
# Grey levels as a share of the sheet's.
DARKEST_SHADOW, DARKEST_VIVID_SHADOW = 0.3, 0.2
# A change of log level per pixel that the edge of a soft shadow stays under.
SOFT_EDGE = 0.025


@dataclass(frozen=True)
class Contrast:
    """Each pixel against the empty sheet at the same place."""

    grey: Levels
    # The grey level as a share of the sheet's.
    shade: Levels
    is_off_colour: Mask
    is_vivid: bool
    seen: Mask


def foreground(photo: Pixels, sheet: Sheet) -> Mask:
    contrast = _contrast(photo, sheet)
    if contrast.is_vivid:
        things = contrast.is_off_colour | (contrast.shade < DARKEST_VIVID_SHADOW)
        sheet_like = ~things & (contrast.shade > 0.35)
        # Wet bitumen mirrors the sheet in dark streaks.
        things |= closed(opened(things, 1), 3) & (contrast.shade < 0.5)
        return opened(_filled(things, sheet_like), 2)
    things, sheet_like = _on_a_dull_sheet(photo, contrast)
    things = opened(_filled(closed(things, 2), sheet_like), 3)
    return opened(_snapped(photo, things, sheet_like), 2)


def _contrast(photo: Pixels, sheet: Sheet) -> Contrast:
    calm = cv2.GaussianBlur(photo, (3, 3), 0).astype(np.float32)
    grey, *colour = cv2.split(cv2.transform(calm, OPPONENTS))
    grey += FLOOR_LEVEL
    sheet_grey, *sheet_colour = cv2.split(cv2.transform(sheet.levels, OPPONENTS))
    sheet_grey += FLOOR_LEVEL
    saturation = cv2.magnitude(*sheet_colour) / sheet_grey + 1e-3
    hue = cv2.phase(*sheet_colour)
    is_vivid = bool(np.median(saturation[sheet.seen]) > VIVID)
    sheet_grey, saturation, cosine, sine = (
        cv2.resize(each, photo.shape[1::-1])
        for each in (sheet_grey, saturation, np.cos(hue), np.sin(hue))
    )
    along = (colour[0] * cosine + colour[1] * sine) / grey
    across = np.abs(colour[1] * cosine - colour[0] * sine) / grey
    seen = sheet.seen_at(photo.shape)
    shade = grey / sheet_grey
    if is_vivid:
        is_off_colour = _off_a_vivid_colour(along / saturation, across / saturation, shade)
    else:
        slack = 0.03 + (1 + 3 * _usual(across * grey, seen)) / grey
        is_off_colour = _off_a_dull_colour(along, across, saturation, slack)
    return Contrast(grey, shade, is_off_colour, is_vivid, seen)


def _off_a_vivid_colour(along: Levels, across: Levels, shade: Levels) -> Mask:
    """Bounced light deepens a shadow's colour. By how much is read from the half shadows."""
    in_half_shadow = (shade[::3, ::3] > 0.6) & (shade[::3, ::3] < 0.85) & (along[::3, ::3] > 0.85)
    sample = along[::3, ::3][in_half_shadow]
    deepening = float(np.clip(np.median(sample), 1, 1.4)) if sample.size else 1.0
    least = 0.68 + (deepening - 1) * np.clip(2 - 2 * shade, 0, 1)
    return (along < least) | (across > 0.1 + 0.42 * along)


def _off_a_dull_colour(along: Levels, across: Levels, saturation: Levels, slack: Levels) -> Mask:
    is_paler = along < 0.68 * saturation - slack
    is_deeper = along > saturation * (1.3 + 4 * saturation) + slack
    return is_paler | is_deeper | (across > 0.4 * saturation + slack)


def _usual(values: Levels, seen: Mask) -> float:
    sample = values[::5, ::5][seen[::5, ::5]]
    return float(np.median(sample)) if sample.size else 0.0


def _on_a_dull_sheet(photo: Pixels, contrast: Contrast) -> tuple[Mask, Mask]:
    """What may be stone, and what is surely sheet."""
    shade = contrast.shade
    reach = 0.06 + 5 * _usual(np.abs(shade - 1), contrast.seen)
    is_level = np.abs(shade - 1) < reach
    is_rough = _rough(photo, contrast)
    could_be_sheet = ~contrast.is_off_colour & ~is_rough & (shade > DARKEST_SHADOW)
    is_lit = could_be_sheet & is_level
    sheet_like = is_lit | _shadows(contrast, could_be_sheet, is_lit)
    return ~sheet_like, sheet_like


def _rough(photo: Pixels, contrast: Contrast) -> Mask:
    """A median keeps straight edges, so a hard shadow leaves nothing behind and grain does."""
    grey = cv2.GaussianBlur(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY), (3, 3), 0)
    grain = cv2.absdiff(grey, cv2.medianBlur(grey, 9))
    roughness = cv2.blur(np.minimum(grain, 8).astype(np.float32), (7, 7))
    return roughness > 0.35 + 2 * _usual(roughness, contrast.seen)


def _shadows(contrast: Contrast, could_be_sheet: Mask, is_lit: Mask) -> Mask:
    """Smooth regions that fade into the lit sheet, or that are as flat as the sheet is."""
    logs = cv2.GaussianBlur(np.log(contrast.shade), (5, 5), 0)
    slope = cv2.magnitude(cv2.Sobel(logs, -1, 1, 0), cv2.Sobel(logs, -1, 0, 1)) / 8
    usual = _usual(slope, contrast.seen)
    labels, boxes = regions(could_be_sheet & (slope < SOFT_EDGE + 3 * usual))
    fades = share_in(labels, boxes, is_lit) > 0.1
    is_flat = share_in(labels, boxes, (slope < 0.003 + 2.5 * usual) & (contrast.shade < 1)) > 0.5
    return chosen(labels, fades | (is_flat & (boxes[:, 4] > 60)))


def _filled(things: Mask, sheet_like: Mask) -> Mask:
    """Fills glare and reflections, but not the gaps between touching stones."""
    labels, boxes = regions(~things)
    is_gap = (share_in(labels, boxes, sheet_like) > 0.5) & (boxes[:, 4] >= 12)
    return ~chosen(labels, is_gap)


def _snapped(photo: Pixels, things: Mask, sheet_like: Mask) -> Mask:
    """Roughness spills past an outline, so the outline is drawn again along the steepest edge."""
    markers = np.zeros(things.shape, np.int32)
    markers[~things] = 1
    markers[shrunk(things, 6)] = 2
    padded = cv2.copyMakeBorder(markers, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    calm = cv2.GaussianBlur(photo, (3, 3), 0)
    cv2.watershed(cv2.copyMakeBorder(calm, 1, 1, 1, 1, cv2.BORDER_REPLICATE), padded)
    return (padded[1:-1, 1:-1] != 1) & things
