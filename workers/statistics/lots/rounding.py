"""Rounding and comparing as on paper: 1.005 is a half, although its binary number is just below."""

from typing import Any

import numpy as np

# Digits past these are the computer's, not the instrument's.
DIGITS = 9


def rounded(values: Any, decimals: int, rule: str) -> Any:
    """`rule` is half_up (away from zero), half_even or none."""
    if rule == "none":
        return values
    scaled = np.round(values * 10.0**decimals, DIGITS - 2)
    whole = np.rint(scaled) if rule == "half_even" else np.trunc(scaled + np.copysign(0.5, scaled))
    return whole / 10.0**decimals


def margin(values: Any, bound: Any) -> Any:
    """How far above the bound, and exactly 0 at it."""
    return np.round(values - bound, DIGITS)
