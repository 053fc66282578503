"""Why a photo cannot be judged as a tray."""

import cv2
import numpy as np
from numpy.typing import NDArray

from workers.coating.finding.foreground import OPPONENTS
from workers.coating.finding.masks import Floats, Mask, grown, resized
from workers.coating.finding.sheet import Sheet
from workers.coating.finding.stones import Aggregate
from workers.coating.lighting import Pixels
from workers.refusals import CannotAnalyse
from workers.texture.frame.markers import find_markers

LEAST_SHEET_SHARE = 0.15
# Anything smaller is dirt on an empty tray, or print, or the grain of a pavement.
LEAST_STONE_RADIUS_PX = 5.5
# How far the log level of a plain sheet strays, in the median. Pavement strays further.
MOST_GRAIN = 0.035
REBLUR_PX = 2.0
# A Gaussian's σ, at the working size: this share of a stone's radius, within these limits.
MOST_BLUR_SHARE, MOST_BLUR_PX = 0.08, (1.4, 2.6)


def refuse_other_than_tray(
    name: str, photo: Pixels, sheet: Sheet, aggregate: Aggregate, may_run_off: bool = False
) -> None:
    if find_markers(photo):
        raise not_a_tray(name, "It shows the printed frame, which is for texture depth")
    is_grainy = np.median(_contrast(photo, sheet, ~aggregate.occupied)) > MOST_GRAIN
    if aggregate.stone_radius_px < LEAST_STONE_RADIUS_PX * (1 + is_grainy) or not aggregate.pieces:
        is_empty = sheet.share > 0.6 and not is_grainy and aggregate.mask.mean() < 0.01
        raise empty_tray(name) if is_empty else not_a_tray(name)
    shown_share = sheet.share / max(1e-6, 1 - aggregate.occupied.mean())
    if sheet.share < LEAST_SHEET_SHARE or (is_grainy and shown_share < 0.6):
        raise not_a_tray(name)
    if not (may_run_off or _lies_on_the_sheet(aggregate)):
        raise not_a_tray(name)
    if _gaudy_share(photo, sheet, aggregate.mask) > 0.3:
        raise not_a_tray(name, "What it shows has not the colours of stone or bitumen")


def refuse_other_than_mix(name: str, photo: Pixels, sheet: Sheet, aggregate: Aggregate) -> None:
    """Any shape might be a heap, so a heap must also be grainy and stand out."""
    is_even = resized(sheet.plain, photo.shape)[aggregate.mask].mean() > 0.5
    is_faint = np.median(_contrast(photo, sheet, aggregate.mask)) < 0.5
    if is_even or (is_faint and aggregate.mask.mean() < 0.08):
        raise not_a_tray(name, "What it shows has neither the shape of stones nor the grain of mix")


def _contrast(photo: Pixels, sheet: Sheet, where: Mask) -> Floats:
    """Of a sample of the pixels, with the sheet. The raised floor discounts noise in the dark."""
    sample = photo[::4, ::4].mean(axis=2, dtype=np.float32)
    levels = cv2.resize(sheet.levels.mean(axis=2), sample.shape[::-1])
    return np.append(np.abs(np.log((sample + 30) / (levels + 30)))[where[::4, ::4]], 0)


def refuse_blurred(name: str, photo: Pixels, aggregate: Aggregate) -> None:
    most_px = np.clip(MOST_BLUR_SHARE * aggregate.stone_radius_px, *MOST_BLUR_PX)
    if blur_px(photo, aggregate.mask) > most_px:
        raise CannotAnalyse(
            "blurred",
            f"{name} is blurred, so bare spots and bitumen run together. Steady the camera, "
            "focus on the stones, and take it again.",
        )


def blur_px(photo: Pixels, on_stones: Mask) -> float:
    """Blurring again flattens a sharp edge far more than a soft one, whatever its contrast.

    A shaken camera blurs one way only, so the worst of four directions counts.
    """
    left, top, across, down = cv2.boundingRect(near := grown(on_stones, 3).view(np.uint8))
    box = np.s_[top : top + down, left : left + across]
    grey = cv2.cvtColor(photo[box], cv2.COLOR_RGB2GRAY).astype(np.float32)
    places = np.flatnonzero(near[box])
    fine, soft = (
        _slopes(each, places) for each in (grey, cv2.GaussianBlur(grey, (0, 0), REBLUR_PX))
    )
    return max(_blur_along(turn, fine, soft) for turn in np.radians([0, 45, 90, 135]))


def _slopes(grey: Floats, places: NDArray[np.intp]) -> Floats:
    places = places[:: max(1, len(places) // 150_000)]
    return np.stack([cv2.Sobel(grey, -1, *axis).ravel()[places] for axis in ((1, 0), (0, 1))])


def _blur_along(turn: float, fine: Floats, soft: Floats) -> float:
    direction = np.array([np.cos(turn), np.sin(turn)], np.float32)
    fine, soft = np.abs(direction @ fine), np.abs(direction @ soft)
    on_edges = soft >= np.percentile(soft, 97)
    flattening = np.percentile(fine[on_edges] / (soft[on_edges] + 1e-3), 75)
    return float(REBLUR_PX / np.sqrt(max(flattening**2 - 1, 1e-3)))


def _lies_on_the_sheet(aggregate: Aggregate) -> bool:
    """A scene under a plain sky, or before a wall, runs off the photo instead."""
    mask = aggregate.mask
    edge = np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]])
    whole_px = sum(piece.area_px for piece in aggregate.pieces if not piece.is_cut)
    if len(aggregate.pieces) < 3 and aggregate.occupied.mean() > 0.2 + 20 * mask.mean():
        return False
    return bool(edge.mean() < 0.12 or whole_px > 0.35 * mask.sum())


def _gaudy_share(photo: Pixels, sheet: Sheet, on_stones: Mask) -> float:
    """Stone and bitumen are grey or brown, but for what they mirror of the sheet."""
    grey, *colour = OPPONENTS @ photo[::4, ::4][on_stones[::4, ::4]].T
    _, *sheet_colour = OPPONENTS @ sheet.rgb
    tint, sheet_tint = colour[0] + 1j * colour[1], complex(*sheet_colour)
    saturation = np.abs(tint) / (grey + 20)
    is_brown = (np.abs(np.angle(tint, deg=True) - 55) < 40) & (saturation < 0.8)
    is_mirrored = (np.abs(np.angle(tint * sheet_tint.conjugate())) < 0.6) & (abs(sheet_tint) > 15)
    return np.count_nonzero((saturation > 0.3) & ~is_brown & ~is_mirrored) / max(1, grey.size)


def empty_tray(name: str) -> CannotAnalyse:
    return CannotAnalyse(
        "empty_tray",
        f"{name} shows an empty tray: no stones were found. If there are some, move closer and "
        "lay them on a sheet of another colour, such as blue or green.",
    )


def not_a_tray(
    name: str, cause: str = "It shows no stones with a plain background around them"
) -> CannotAnalyse:
    return CannotAnalyse(
        "not_a_tray",
        f"{name} does not look like a tray of stones. {cause}. Spread the stones on a plain sheet "
        "and photograph them from above, with the sheet showing all round.",
    )
