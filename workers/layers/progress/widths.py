"""A lane may be paved in several pulls, side by side. A width of 0 is the design's."""

import numpy as np

# A row narrower than this share of the layer covers only part of it.
PART_SHARE = 0.75
# Pulls that lie side by side add up to no more than this share, with their laps.
LAPPED_SHARE = 1.2


def lies_beside(earlier_m: np.ndarray, width_m: float, design_m: np.ndarray) -> np.ndarray:
    return (earlier_m > 0) & (width_m > 0) & (earlier_m + width_m <= LAPPED_SHARE * design_m)


def laid_again_m(earlier_m: np.ndarray, width_m: float, design_m: np.ndarray) -> np.ndarray:
    """A narrow strip laid again leaves the layer as wide as it was."""
    is_strip = (width_m > 0) & (width_m < PART_SHARE * or_design_m(earlier_m, design_m))
    return np.where(is_strip, earlier_m, width_m)


def or_design_m(laid_m: np.ndarray, design_m: np.ndarray) -> np.ndarray:
    return np.where(laid_m > 0, laid_m, design_m)


def share_laid(laid_m: np.ndarray, design_m: np.ndarray) -> np.ndarray:
    """Of the design quantity. A layer that is a little narrow is still finished."""
    is_part = (laid_m > 0) & (laid_m < PART_SHARE * design_m)
    return np.divide(laid_m, design_m, out=np.ones(laid_m.shape), where=is_part)
