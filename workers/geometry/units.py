"""The units that roads are designed and stationed in."""

METRES_PER_UNIT = {"m": 1.0, "ft": 0.3048, "us_ft": 1200 / 3937}
UNIT_NAMES = {"m": "metres", "ft": "feet", "us_ft": "US survey feet"}
