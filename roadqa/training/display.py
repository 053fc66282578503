"""A model's figures and tags, as a project shows them."""

from roadqa.projects.display import Shown, shown
from roadqa.projects.models import Mix, Project
from workers.contract import Quantity

MM_PER_INCH = 25.4


def look_of(project: Project, unit: str, decimals: int = 3) -> Shown:
    in_us = ("in", 1 / MM_PER_INCH) if unit == "mm" else ("", 1.0)
    return shown(project, Quantity("", "", "", unit, decimals, *in_us))


def look_of_error(project: Project, unit: str) -> Shown:
    """Of a validation, which is of a depth or of a percentage."""
    return look_of(project, unit, 1 if unit.startswith(("points", "%")) else 3)


def tag_label(value: str) -> str:
    return Mix.Kind(value).label if value in Mix.Kind.values else value
