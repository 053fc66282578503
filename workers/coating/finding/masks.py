"""Masks, and the few operations on them that every step of the search uses."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Labels = NDArray[np.int32]
# Of 32 bits, which OpenCV's own annotations do not keep track of.
Floats = NDArray[Any]


def grown(mask: Mask, radius_px: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), _disc(radius_px)).view(np.bool_)


def shrunk(mask: Mask, radius_px: int) -> Mask:
    return cv2.erode(mask.view(np.uint8), _disc(radius_px)).view(np.bool_)


def opened(mask: Mask, radius_px: int) -> Mask:
    """Without whatever is thinner than the disc."""
    return grown(shrunk(mask, radius_px), radius_px)


def closed(mask: Mask, radius_px: int) -> Mask:
    return shrunk(grown(mask, radius_px), radius_px)


def resized(mask: Mask, shape: tuple[int, ...]) -> Mask:
    size, nearest = (shape[1], shape[0]), cv2.INTER_NEAREST_EXACT
    return cv2.resize(mask.view(np.uint8), size, interpolation=nearest).view(np.bool_)


def regions(mask: Mask) -> tuple[Labels, NDArray[np.int32]]:
    """Labels, and for each its left, top, width, height and area. Label 0 is the rest."""
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=4)
    return np.asarray(labels, np.int32), np.asarray(boxes, np.int32)


def share_in(labels: Labels, boxes: NDArray[np.int32], mask: Mask) -> NDArray[np.float64]:
    """The share of each region that lies in `mask`."""
    return np.bincount(labels[mask], minlength=len(boxes)) / np.maximum(boxes[:, 4], 1)


def chosen(labels: Labels, is_chosen: NDArray[np.bool_]) -> Mask:
    """The regions that are chosen, and never the rest."""
    return np.append(False, is_chosen[1:]).take(labels)


def depth_px(mask: Mask) -> NDArray[np.float32]:
    """How far each pixel lies from the nearest one outside the mask."""
    return np.asarray(cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 5), np.float32)


def outline(mask: Mask) -> NDArray[np.int32]:
    """The points, as x and y, around the largest region."""
    found, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return np.asarray(max(found, key=len)[:, 0], np.int32)


def _disc(radius_px: int) -> NDArray[np.uint8]:
    offsets = np.arange(-radius_px, radius_px + 1) ** 2
    return (np.add.outer(offsets, offsets) <= radius_px * (radius_px + 0.9)).astype(np.uint8)
