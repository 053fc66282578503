"""The surface that best follows the photos' evidence while bending no more than it must."""

import cv2
import numpy as np

from workers.texture.photoset.matching import Picture, blurred

# Bending is the Laplacian on the 0.2 mm grid. Above CALM_MM it costs in proportion and not by its
# square, which keeps the edges of stones sharp while their tops stay calm.
BEND_MM, CALM_MM = 0.25, 0.01
SOLVER_STEPS = 15
# What a cell's own height adds to its Laplacian's Laplacian.
OWN_SHARE = 20


def smooth_move(heights_mm: Picture, weights: Picture, pull: Picture) -> Picture:
    """Minimises weights·move² − 2·pull·move plus the cost of bending, by conjugate gradients."""
    bends = blurred(np.square(_bend(heights_mm)), 2)
    stiffness = 1 / (BEND_MM * np.sqrt(bends + CALM_MM**2))
    scale = 1 / (weights + OWN_SHARE * stiffness)
    left = pull - _bend(stiffness * _bend(heights_mm))
    move, way, last = np.zeros_like(heights_mm), np.zeros_like(heights_mm), 1.0
    for _ in range(SOLVER_STEPS):
        scaled = left * scale
        size = _dot(left, scaled)
        way = scaled + (size / last) * way
        effect = weights * way + _bend(stiffness * _bend(way))
        step, last = size / _dot(way, effect), size
        move += step * way
        left -= step * effect
    return move


def _bend(values: np.ndarray) -> np.ndarray:
    return cv2.Laplacian(values, cv2.CV_32F, borderType=cv2.BORDER_REFLECT)


def _dot(one: np.ndarray, other: np.ndarray) -> float:
    return float(np.einsum("ij,ij", one, other)) + 1e-12
