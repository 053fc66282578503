"""Stored metric values in a project's own units."""

from dataclasses import dataclass, replace

from roadqa.projects.models import Project
from workers.contract import Quantity
from workers.geometry.units import METRES_PER_UNIT

FEET_PER_M = 1 / METRES_PER_UNIT["ft"]
LENGTH = Quantity("length_m", "Length", "Length", "m", 1, "ft", FEET_PER_M)
OFFSET = replace(LENGTH, key="offset_m", label="Offset", short_label="Offset", decimals=2)
SPEED = Quantity("speed_kmh", "Speed", "Speed", "km/h", 0, "mph", 1 / 1.609344)


@dataclass(frozen=True)
class Shown:
    """How one quantity reads in one project."""

    unit: str
    factor: float
    decimals: int

    def number(self, value: float | None) -> str:
        return "" if value is None else f"{value * self.factor:z,.{self.decimals}f}"

    def text(self, value: float | None) -> str:
        return "" if value is None else f"{self.number(value)} {self.unit}".strip()


def shown(project: Project, quantity: Quantity) -> Shown:
    if project.units != Project.Units.US or not quantity.us_unit:
        return Shown(quantity.unit, 1.0, quantity.decimals)
    # A larger unit, such as inches for millimetres, needs another digit to say as much.
    extra_decimals = 1 if quantity.us_factor < 0.1 else 0
    return Shown(quantity.us_unit, quantity.us_factor, quantity.decimals + extra_decimals)


def offset_label(project: Project, offset_m: float | None) -> str:
    if offset_m is None:
        return ""
    side = "L" if offset_m < 0 else "R" if offset_m > 0 else ""
    return f"{shown(project, OFFSET).text(abs(offset_m))} {side}".strip()
