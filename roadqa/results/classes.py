"""Quantities whose value is the id of a class, such as a surface type. They are never averaged."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from roadqa.projects.models import Project

# Okabe and Ito's colours, then Tol's muted ones: they stay apart without colour vision.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#332288", "#999933", "#882255", "#44aa99", "#ddcc77", "#aa4499"),
)
UNKNOWN_COLOUR = "#9aa3ad"


class ClassLook(NamedTuple):
    name: str
    colour: str


Namer = Callable[[Project], Mapping[int, ClassLook]]
NAMERS: dict[str, Namer] = {}


def register_classes(key: str, namer: Namer) -> None:
    """`namer` gives each id's look in the legend's order, with a fixed number of queries."""
    NAMERS[key] = namer


def classes_of(project: Project, key: str) -> Mapping[int, ClassLook]:
    return NAMERS[key](project) if key in NAMERS else {}


def colour_at(place: int) -> str:
    return PALETTE[place % len(PALETTE)]
