"""An analysis's values, as a project shows them."""

from collections.abc import Mapping
from dataclasses import dataclass

from roadqa.projects.display import shown
from roadqa.projects.models import Project
from roadqa.results.classes import classes_of
from roadqa.results.models import Analysis, Test
from roadqa.results.registry import METHODS
from workers.contract import Quantity
from workers.texture.readings.spec import SPEC as READINGS

HEADLINE_COUNT = 3
# By whether a reading has a texture depth, and whether it has a pendulum number.
FIELD_TESTS = {
    (True, False): "Sand patch",
    (False, True): "Pendulum",
    (True, True): "Sand patch and pendulum",
}


@dataclass(frozen=True)
class Figure:
    quantity: Quantity
    number: str
    unit: str
    basis: str
    note: str


def figures_of(
    project: Project, analysis: Analysis | None, quantities: Mapping[str, Quantity]
) -> list[Figure]:
    """In the registry's order, which puts the most used first. PostgreSQL keeps no key order."""
    if analysis is None:
        return []
    return [
        _figure(project, analysis, quantity)
        for key, quantity in quantities.items()
        if key in analysis.values
    ]


def _figure(project: Project, analysis: Analysis, quantity: Quantity) -> Figure:
    look = shown(project, quantity)
    value = analysis.values[quantity.key]
    its_class = classes_of(project, quantity.key).get(int(value)) if quantity.is_class else None
    return Figure(
        quantity=quantity,
        number=its_class.name if its_class else look.number(value),
        # "BPN20 61 BPN" says it twice.
        unit="" if quantity.short_label.startswith(look.unit) else look.unit,
        basis=analysis.bases[quantity.key],
        note=analysis.notes.get(quantity.key, ""),
    )


def method_label(test: Test) -> str:
    if test.shape == Test.Shape.SECTIONS:
        return "Survey table"
    if test.method == READINGS.name and test.analysis:
        keys = test.analysis.values.keys()
        return FIELD_TESTS.get(("mtd_mm" in keys, not keys.isdisjoint(("bpn", "bpn20"))), "Reading")
    return METHODS[test.method].spec.label
