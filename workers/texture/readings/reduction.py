"""One sand patch or pendulum test, from what was read on site to its result."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

from workers.refusals import CannotAnalyse

TemperatureTable = Sequence[tuple[float, float]]

# °C of the wet surface, and what to add to the reading. After JTG T0964.
TEMPERATURE_TABLE = tuple(zip(range(0, 45, 5), (-6, -4, -3, -1, 0, 2, 3, 5, 7), strict=True))
SWING_COUNT = 5
SWING_TOLERANCE_BPN = 3.0
# The pendulum's scale ends at 150. No road is deeper or smoother than this range.
BPN_RANGE = (1.0, 150.0)
DEPTH_RANGE_MM = (0.01, 15.0)
# A patch is spread in a circle, so diameters further apart than this hold a slip of the pen.
MAX_DIAMETER_RATIO = 1.5
_ROUNDING = 1e-9


def sand_patch_mtd_mm(volume_ml: float, diameters_mm: Sequence[float]) -> float:
    """MTD = 4V / (πD²), with D the mean diameter."""
    _require_positive("The sand volume and each diameter", volume_ml, *(diameters_mm or [0]))
    if max(diameters_mm) > MAX_DIAMETER_RATIO * min(diameters_mm):
        raise CannotAnalyse(
            "diameters_disagree",
            f"Diameters of {min(diameters_mm):g} and {max(diameters_mm):g} mm cannot be of one "
            "round patch. Check them against the field sheet.",
        )
    diameter_mm = sum(diameters_mm) / len(diameters_mm)
    return checked_depth_mm(4 * volume_ml * 1000 / math.pi / diameter_mm / diameter_mm)


def rectangle_mtd_mm(
    volume_ml: float, remaining_ml: float, length_mm: float, width_mm: float
) -> float:
    """MTD = (V − V′) / (L·W), with V′ the sand left over."""
    _require_positive("The sand volume, length and width", volume_ml, length_mm, width_mm)
    if not 0 <= remaining_ml < volume_ml:
        raise CannotAnalyse(
            "bad_volume",
            f"{remaining_ml:g} mL of sand cannot be left over from {volume_ml:g} mL. Check both.",
        )
    return checked_depth_mm((volume_ml - remaining_ml) * 1000 / length_mm / width_mm)


def pendulum_bpn(
    swings: Sequence[float], count: int = SWING_COUNT, tolerance_bpn: float = SWING_TOLERANCE_BPN
) -> float:
    """The mean of the last `count` swings. Earlier ones are taken as settling the slider."""
    if len(swings) < count:
        raise CannotAnalyse(
            "too_few_swings",
            f"The test needs {count} swings and has {len(swings)}. Add the rest, or repeat it.",
        )
    counted = [checked_bpn(swing) for swing in swings[-count:]]
    if max(counted) - min(counted) > tolerance_bpn + _ROUNDING:
        raise CannotAnalyse(
            "swings_disagree",
            f"The swings run from {min(counted):g} to {max(counted):g}, and must lie within "
            f"{tolerance_bpn:g} BPN. Check them against the field sheet, or repeat the test.",
        )
    return fmean(counted)


def bpn_at_20c(
    bpn: float, temperature_c: float | None, table: TemperatureTable = TEMPERATURE_TABLE
) -> float | None:
    """None with no temperature or outside the table, which is never extended."""
    if temperature_c is None:
        return None
    for (low_c, low), (high_c, high) in pairwise(sorted(table)):
        if low_c - _ROUNDING <= temperature_c <= high_c + _ROUNDING:
            return bpn + low + (high - low) * (temperature_c - low_c) / (high_c - low_c)
    return None


def why_no_bpn20(temperature_c: float | None, table: TemperatureTable = TEMPERATURE_TABLE) -> str:
    if temperature_c is None:
        return "With no wet-surface temperature the reading is kept, but has no BPN20. Add it."
    return (
        f"{temperature_c:.4g} °C is outside the correction table ({min(table)[0]:g} to "
        f"{max(table)[0]:g} °C), so the reading is kept, but has no BPN20."
    )


def celsius(fahrenheit: float) -> float:
    return (fahrenheit - 32) * 5 / 9


def checked_depth_mm(depth_mm: float) -> float:
    if not DEPTH_RANGE_MM[0] <= depth_mm <= DEPTH_RANGE_MM[1]:
        raise CannotAnalyse(
            "impossible_depth",
            f"A texture depth of {depth_mm:.4g} mm is not possible on a road. Check the numbers "
            "and their units.",
        )
    return depth_mm


def checked_bpn(bpn: float) -> float:
    if not BPN_RANGE[0] <= bpn <= BPN_RANGE[1]:
        raise CannotAnalyse(
            "impossible_bpn",
            f"{bpn:g} is not a pendulum number, which lies between {BPN_RANGE[0]:g} and "
            f"{BPN_RANGE[1]:g}. Check it against the field sheet.",
        )
    return bpn


def _require_positive(what: str, *numbers: float) -> None:
    if not all(number > 0 for number in numbers):
        raise CannotAnalyse("not_positive", f"{what} must be above zero. Check them.")
