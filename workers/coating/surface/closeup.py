"""A tray's stones cut out and packed together, so that no work is spent on the sheet."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from workers.coating.figures import Classes, StoneIds
from workers.coating.film import THICK

# Larger stones are reduced to this width. Their relief still shows.
STONE_PX = 110
# Smaller stones read as too well coated, so are enlarged, up to twice and up to this many pixels.
SMALL_STONE_PX, MOST_ENLARGED_PX = 30, 400_000
GAP_PX = 6
# The paper filters its maps with a median of 7 pixels, on stones of about 390.
PAPER_MEDIAN_PX, PAPER_STONE_PX = 7, 390

Window = tuple[slice, slice]


@dataclass(frozen=True)
class Closeup:
    stone_ids: StoneIds
    # The typical width of a stone in the tray's own images, and what those are scaled by.
    tray_stone_px: float
    scale: float
    # Each clump's place in the scaled tray, its place here, and its pixels there.
    pieces: list[tuple[Window, Window, NDArray[np.bool_]]]
    inside: NDArray[np.bool_]

    @property
    def stone_px(self) -> float:
        return self.tray_stone_px * self.scale

    def gather(self, image: NDArray, is_labels: bool = False) -> NDArray:
        """`image` covers the tray, at any size. All that is not stone becomes 0."""
        scaled = _resized(image, _scaled_size(self.stone_ids, self.scale), is_labels)
        packed = np.zeros(self.inside.shape + image.shape[2:], image.dtype)
        for source, place, pixels in self.pieces:
            cv2.copyTo(scaled[source], pixels.view(np.uint8), packed[place])
        return packed

    def spread(self, classes: Classes, median_px: int | None = None) -> Classes:
        """Back onto the tray, through the paper's median filter. Its size suits the stones."""
        tray = np.zeros(_scaled_size(self.stone_ids, self.scale)[::-1], np.uint8)
        for source, place, pixels in self.pieces:
            np.copyto(tray[source], classes[place], where=pixels)
        tray = _resized(overflowed(tray), self.stone_ids.shape[::-1], is_labels=True)
        median_px = median_px or _median_px(self.tray_stone_px)
        # A speck of stone may be too small to show in the close-up.
        filtered = (self.stone_ids > 0) * np.uint8(THICK)
        for source, _, _ in self.pieces:
            window = tuple(self._unscaled(side) for side in source)
            own = cv2.medianBlur(tray[window], median_px) if median_px > 1 else tray[window]
            cv2.copyTo(own, np.minimum(own, filtered[window]), filtered[window])
        return filtered

    def _unscaled(self, side: slice) -> slice:
        start, stop = (round(end / self.scale) for end in (side.start, side.stop))
        return slice(max(0, start - PAPER_MEDIAN_PX), stop + PAPER_MEDIAN_PX)


def closeup_of(stone_ids: StoneIds, is_loose: bool, full_size: bool = False) -> Closeup:
    stone_px = _stone_px(stone_ids, is_loose)
    scale = 1.0 if full_size else _scale(stone_px, int(np.count_nonzero(stone_ids)))
    on_stone = _resized((stone_ids > 0).view(np.uint8), _scaled_size(stone_ids, scale), True)
    clumps = _clumps(on_stone)
    shape, places = _shelved([pixels.shape for _, pixels in clumps])
    pieces = [(box, place, pixels) for (box, pixels), place in zip(clumps, places, strict=True)]
    inside = np.zeros(shape, bool)
    for _, place, pixels in pieces:
        inside[place] = pixels
    return Closeup(stone_ids, stone_px, scale, pieces, inside)


def _scale(stone_px: float, area_px: int) -> float:
    enlarged = min(2, SMALL_STONE_PX / stone_px, (MOST_ENLARGED_PX / max(area_px, 1)) ** 0.5)
    return min(max(1.0, enlarged), STONE_PX / stone_px)


def _stone_px(stone_ids: StoneIds, is_loose: bool) -> float:
    """A clump says nothing of the size of its stones, so loose mix is never reduced."""
    areas = 4 * np.bincount(stone_ids[::2, ::2].ravel(), minlength=2)[1:]
    width = 2 * float(np.sqrt(np.median(areas[areas > 0]) / np.pi)) if areas.any() else 1.0
    return min(width, STONE_PX / 2) if is_loose else width


def _clumps(on_stone: NDArray[np.uint8]) -> list[tuple[Window, NDArray[np.bool_]]]:
    """Or the whole heap as one, where the clumps' boxes would take more room than its own."""
    _, numbers, boxes, _ = cv2.connectedComponentsWithStats(on_stone)
    heap = cv2.boundingRect(on_stone)
    if (boxes[1:, 2:4] + GAP_PX).prod(axis=1).sum() > 0.8 * heap[2] * heap[3]:
        return [(_window(*heap), on_stone[_window(*heap)] > 0)]
    windows = [_window(*box[:4]) for box in boxes[1:].tolist()]
    return [(window, numbers[window] == number) for number, window in enumerate(windows, 1)]


def _shelved(shapes: list[tuple[int, ...]]) -> tuple[tuple[int, int], list[Window]]:
    """Rows of boxes, the tallest first."""
    area = sum((rows + GAP_PX) * (columns + GAP_PX) for rows, columns in shapes)
    most = max([int(1.2 * area**0.5), *(columns + 2 * GAP_PX for _, columns in shapes)])
    places, left, top, bottom, right = {}, GAP_PX, GAP_PX, GAP_PX, GAP_PX
    for index in sorted(range(len(shapes)), key=lambda index: -shapes[index][0]):
        rows, columns = shapes[index]
        if left + columns + GAP_PX > most:
            left, top = GAP_PX, bottom
        places[index] = _window(left, top, columns, rows)
        left, bottom = left + columns + GAP_PX, max(bottom, top + rows + GAP_PX)
        right = max(right, left)
    return (bottom, right), [places[index] for index in range(len(shapes))]


def _window(left: int, top: int, columns: int, rows: int) -> Window:
    return slice(top, top + rows), slice(left, left + columns)


def _scaled_size(stone_ids: StoneIds, scale: float) -> tuple[int, int]:
    rows, columns = stone_ids.shape
    return max(1, round(columns * scale)), max(1, round(rows * scale))


def _resized(image: NDArray, size: tuple[int, ...], is_labels: bool) -> NDArray:
    if is_labels:
        return cv2.resize(image, size, interpolation=cv2.INTER_NEAREST_EXACT)
    # Halving by area and then interpolating is several times quicker than by area throughout.
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return image if image.shape[1::-1] == size else cv2.resize(image, size)


def overflowed(classes: Classes) -> Classes:
    """Classes run on past the outline, so that the sheet has no vote in the median."""
    for _ in range(PAPER_MEDIAN_PX // 2):
        grown = cv2.dilate(classes, np.ones((3, 3), np.uint8))
        classes = np.asarray(cv2.copyTo(classes, classes, grown), np.uint8)
    return classes


def _median_px(stone_px: float) -> int:
    """On small stones the full filter would wipe out worn ridges, which are bare."""
    return min(PAPER_MEDIAN_PX, 2 * round(PAPER_MEDIAN_PX * stone_px / PAPER_STONE_PX / 2) + 1)
