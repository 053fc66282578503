"""The quantities of paving, and how they read in US units."""

from dataclasses import replace

from roadqa.projects.display import FEET_PER_M, LENGTH, Shown, shown
from roadqa.projects.models import Project
from workers.contract import Quantity

YARDS_PER_M = FEET_PER_M / 3
POUNDS_PER_KG = 1 / 0.45359237

UNITS = {
    "length": replace(LENGTH, decimals=0),
    "width": replace(LENGTH, decimals=2),
    "area": Quantity("area_m2", "Area", "Area", "m²", 0, "yd²", YARDS_PER_M**2),
    "volume": Quantity("volume_m3", "Volume", "Volume", "m³", 1, "yd³", YARDS_PER_M**3),
    "mass": Quantity("tonnes", "Tonnes", "Tonnes", "t", 1, "tons", POUNDS_PER_KG / 2),
    "thickness": Quantity("mm", "Thickness", "Thickness", "mm", 0, "in", 1 / 25.4),
    "density": Quantity(
        "t_m3", "Density", "Density", "t/m³", 2, "lb/ft³", 1000 * POUNDS_PER_KG / FEET_PER_M**3
    ),
    "spread": Quantity(
        "kg_m2", "Spread rate", "Spread", "kg/m²", 1, "lb/yd²", POUNDS_PER_KG / YARDS_PER_M**2
    ),
}


def units_of(project: Project) -> dict[str, Shown]:
    return {name: shown(project, quantity) for name, quantity in UNITS.items()}
