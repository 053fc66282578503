"""Conditioning times are kept in hours, to which people round minutes in different ways."""

# What two decimals of an hour can be off by.
ROUNDING_H = 0.005


def meant_h(hours: float) -> float:
    """0.17 and 0.16667 both mean ten minutes."""
    whole_minutes_h = round(round(hours * 60) / 60, 9)
    is_rounded = whole_minutes_h > 0 and abs(hours - whole_minutes_h) < ROUNDING_H
    return whole_minutes_h if is_rounded else hours


def meaning_the_same(hours: float) -> tuple[float, float]:
    return meant_h(hours) - ROUNDING_H, meant_h(hours) + ROUNDING_H
