"""Whether photos under different lights show one tray from a camera that has not moved."""

from collections.abc import Sequence
from statistics import median

import cv2
import numpy as np

from workers.coating.finding.foreground import OPPONENTS
from workers.coating.finding.masks import Floats
from workers.coating.finding.sheet import reduced_logs
from workers.coating.lighting import Pixels
from workers.refusals import CannotAnalyse

COMPARED_PX = 800
TILES = 6
SEARCH_PX = 20
# At the compared size. Shifting shadows pull a match by nearly this much.
STILL_PX = 1.2
# Different trays match by about 0.05.
LEAST_LIKENESS = 0.14

Corner = tuple[int, int]


def refuse_moved(frames: Sequence[Pixels], names: Sequence[str]) -> None:
    """Each frame is matched to the one most like it, as opposite lights have little in common."""
    if len(frames) < 2:
        return
    logs = [reduced_logs(frame, COMPARED_PX, least_px=8) for frame in frames]
    details = [_detail(cv2.cvtColor(each, cv2.COLOR_RGB2GRAY)) for each in logs]
    side = max(4, min(details[0].shape) // 5)
    corners = _busiest(details, side)
    for index, partner in _pairs(details):
        shift_px = _shift_px(details[index], details[partner], corners, side)
        if shift_px is None or shift_px > STILL_PX:
            # Relief on matt stone turns with the light, but outlines stay.
            shift_px = _shift_px(_edges(logs[index]), _edges(logs[partner]), corners, side)
        if shift_px is None:
            raise _unlike(names[index], names[partner])
        if shift_px > STILL_PX:
            raise _moved(names[index], names[partner], shift_px / details[0].shape[1])


def is_same_view(first: Pixels, second: Pixels) -> bool:
    if first.shape != second.shape:
        return False
    try:
        refuse_moved([first, second], ["", ""])
    except CannotAnalyse:
        return False
    return True


def _detail(logs: Floats) -> Floats:
    """Fine changes, which belong more to the surface than to the light."""
    detail = cv2.GaussianBlur(logs, (0, 0), 0.7) - cv2.GaussianBlur(logs, (0, 0), 2)
    return np.clip(detail, -0.1, 0.1).astype(np.float32)


def _edges(logs: Floats) -> Floats:
    """Changes of colour count most, since a shadow makes none."""
    weighted = cv2.transform(cv2.GaussianBlur(logs, (3, 3), 0), OPPONENTS * [[1], [2], [2]])
    slopes = cv2.Sobel(weighted, -1, 1, 0) ** 2 + cv2.Sobel(weighted, -1, 0, 1) ** 2
    return _detail(np.sqrt(cv2.transform(slopes, np.ones((1, 3)))) / 8)


def _busiest(details: list[Floats], side: int) -> list[Corner]:
    """Tiles on the stones: the sheet and its markers stay put when the stones are changed."""
    busy = sum(np.abs(detail) for detail in details) + np.zeros_like(details[0])
    corners = [
        (top, left)
        for top in range(side // 4, busy.shape[0] - side + 1, side * 3 // 4)
        for left in range(side // 4, busy.shape[1] - side + 1, side * 3 // 4)
    ]
    energy = {at: float(busy[at[0] : at[0] + side, at[1] : at[1] + side].sum()) for at in corners}
    best = sorted(corners, key=energy.__getitem__, reverse=True)[:TILES]
    return [corner for corner in best if energy[corner] >= 0.5 * energy[best[0]]]


def _pairs(details: list[Floats]) -> list[tuple[int, int]]:
    """The tree that joins all frames by their likest pairs, from the most typical frame."""
    samples = np.stack([detail[::3, ::3].ravel() for detail in details])
    samples /= np.linalg.norm(samples, axis=1, keepdims=True) + 1e-9
    likeness = samples @ samples.T
    joined, pairs = [int(likeness.sum(axis=1).argmax())], []
    while len(joined) < len(details):
        links = ((new, old) for new in range(len(details)) if new not in joined for old in joined)
        pairs.append(max(links, key=lambda link: likeness[link]))
        joined.append(pairs[-1][0])
    return pairs


def _shift_px(detail: Floats, other: Floats, corners: list[Corner], side: int) -> float | None:
    """None where most tiles are found nowhere near."""
    padded = np.pad(other, SEARCH_PX)
    shifts = []
    for top, left in corners:
        tile = detail[top : top + side, left : left + side]
        around = padded[top : top + side + 2 * SEARCH_PX, left : left + side + 2 * SEARCH_PX]
        _, likeness, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(around, tile, cv2.TM_CCORR_NORMED))
        if likeness > LEAST_LIKENESS:
            shifts.append(float(np.hypot(x - SEARCH_PX, y - SEARCH_PX)))
    return median(shifts) if 2 * len(shifts) > len(corners) else None


def _moved(name: str, other: str, share: float) -> CannotAnalyse:
    return CannotAnalyse(
        "frames_moved",
        f"The camera or the tray moved between {other} and {name}, by about {share:.1%} of the "
        "photo's width. Fix both in place, change only the light, and take the photos again.",
    )


def _unlike(name: str, other: str) -> CannotAnalyse:
    return CannotAnalyse(
        "frames_moved",
        f"{name} does not line up with {other}: the camera or the stones moved, or it shows "
        "another tray. Photos sent together must be one tray under different lights, from a "
        "fixed camera. Send different trays one at a time.",
    )
