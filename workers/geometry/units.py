"""Units of length."""

METRES_PER_UNIT = {
    "nm": 1e-9,
    "um": 1e-6,
    "mm": 1e-3,
    "cm": 1e-2,
    "m": 1.0,
    "km": 1e3,
    "mil": 0.0000254,
    "in": 0.0254,
    "ft": 0.3048,
    "us_ft": 1200 / 3937,
    "mi": 1609.344,
}
# Near enough for tolerances in drawing, and no more.
METRES_PER_DEGREE = 111_320
# The units that roads are designed and stationed in.
UNIT_NAMES = {"m": "metres", "ft": "feet", "us_ft": "US survey feet"}


def mm_per(unit: str) -> float:
    return METRES_PER_UNIT[unit] * 1000
