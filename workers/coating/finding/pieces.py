"""The separate things on the sheet, and which of them are not aggregate."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from workers.coating.finding.masks import Labels, Mask, closed, depth_px, outline, regions

Box = tuple[slice, slice]

LEAST_RADIUS_PX = 3
# Of the usual stone's radius. The paper compares areas with the largest, which a clump upsets.
DIRT_SHARE = 0.33
MOST_PIECES = 5000


@dataclass(frozen=True, eq=False)
class Piece:
    """One stone, or several that touch. `mask` fills `box`."""

    box: Box
    mask: Mask
    # The photo's height and width.
    frame: tuple[int, ...]

    @property
    def is_cut(self) -> bool:
        sides = zip(self.box, self.frame, strict=True)
        return any(side.start == 0 or side.stop == length for side, length in sides)

    @cached_property
    def area_px(self) -> int:
        return int(self.mask.sum())

    @cached_property
    def depth_px(self) -> NDArray[np.float32]:
        return depth_px(np.pad(self.mask, 1))[1:-1, 1:-1]

    @cached_property
    def radius_px(self) -> float:
        """Of the largest circle that fits inside."""
        return float(self.depth_px.max())

    @cached_property
    def lobe_px(self) -> float:
        """The radius that its thickness suggests, which for a clump is nearer to one stone's."""
        return min(self.radius_px, 3.6 * float(np.median(self.depth_px[self.mask])))

    @cached_property
    def outline(self) -> NDArray[np.int32]:
        return outline(self.mask)

    @cached_property
    def hull_px(self) -> float:
        return max(1.0, cv2.contourArea(cv2.convexHull(self.outline)))

    @cached_property
    def solidity(self) -> float:
        return min(self.area_px, cv2.contourArea(self.outline)) / self.hull_px

    @cached_property
    def raggedness(self) -> float:
        """The outline's length over the hull's."""
        around_px = cv2.arcLength(cv2.approxPolyDP(self.outline, 1.5, True), True)
        return around_px / max(1.0, cv2.arcLength(cv2.convexHull(self.outline), True))

    @cached_property
    def squareness(self) -> float:
        """The share that it fills of the tightest rectangle around it."""
        _, (long_px, short_px), _ = cv2.minAreaRect(self.outline)
        return cv2.contourArea(self.outline) / max(1.0, long_px * short_px)

    def parts(self, labels: Labels) -> list["Piece"]:
        """One for each label over this piece's box."""
        top, left = (side.start for side in self.box)
        return [
            Piece((_moved(box[0], top), _moved(box[1], left)), labels[box] == label, self.frame)
            for label, box in enumerate(ndimage.find_objects(labels), 1)
            if box
        ]


def _moved(side: slice, by_px: int) -> slice:
    return slice(side.start + by_px, side.stop + by_px)


def pieces_of(mask: Mask) -> list[Piece]:
    labels, boxes = regions(mask)
    pieces = []
    largest = np.argsort(-boxes[1:, 4], kind="stable")[:MOST_PIECES] + 1
    for label in largest[boxes[largest, 4] >= np.pi * LEAST_RADIUS_PX**2]:
        left, top, across, down, _ = boxes[label].tolist()
        box = slice(top, top + down), slice(left, left + across)
        pieces.append(_glare_filled(Piece(box, labels[box] == label, mask.shape)))
    return pieces


def _glare_filled(piece: Piece) -> Piece:
    """A hole or inlet in a convex piece only looks like the sheet. In a clump it is the sheet."""
    if piece.area_px < 0.75 * piece.hull_px:
        return piece
    reach = min(8, 1 + round(np.sqrt(piece.area_px) / 25))
    rim = 2 * reach
    bridged = closed(np.pad(piece.mask, rim), reach)[rim:-rim, rim:-rim]
    filled = cv2.fillPoly(bridged.astype(np.uint8), [outline(bridged)], (1,))
    whole = Piece(piece.box, filled > 0, piece.frame)
    return whole if whole.solidity > 0.93 else piece


def usual_stone(pieces: list[Piece]) -> tuple[float, float]:
    """Its radius and area in pixels, weighted so that neither specks nor clumps set them."""
    whole = [piece for piece in pieces if not piece.is_cut] or pieces
    if not whole:
        return 0.0, 0.0
    lobe_px = _middle([piece.lobe_px for piece in whole])
    single = [each for each in whole if each.solidity > 0.92 and each.radius_px > lobe_px / 3]
    if len(single) < 3:
        return lobe_px, 4.5 * lobe_px**2
    radius_px = _middle([each.radius_px for each in single])
    bulk = np.median([each.area_px / each.radius_px**2 for each in single])
    return radius_px, radius_px**2 * float(bulk)


def _middle(radii_px: list[float]) -> float:
    ranked = np.sort(radii_px)
    weights = np.cumsum(ranked**1.5)
    return float(ranked[np.searchsorted(weights, weights[-1] / 2)])
