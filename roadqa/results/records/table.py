"""The Tests page."""

from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.display import shown
from roadqa.projects.models import Project
from roadqa.results.models import Test
from roadqa.results.records.evidence import detailed
from roadqa.results.records.facts import start_label
from roadqa.results.records.figures import HEADLINE_COUNT, Figure, figures_of, method_label
from roadqa.results.records.listing import Sieve, awaiting_place
from roadqa.results.registry import METHODS, quantities_of
from workers.contract import Quantity

PAGE_SIZE = 50
# Reading the rest of a test, its file and its job would take longer than all else on the page.
LISTED = (
    *("project", "name", "method", "shape", "tested_on", "review_state", "mix__name"),
    *("by_contractor", "purpose"),
    *("site", "lane__name", "lon", "lat", "distance_m", "station_m", "place_note"),
    *(f"analysis__{name}" for name in ("state", "values", "bases", "notes", "warnings")),
)


@dataclass(frozen=True)
class Row:
    test: Test
    method: str
    place: str
    # One for each quantity's column.
    figures: list[Figure | None]
    bases: list[str]


@dataclass(frozen=True)
class Heading:
    label: str
    key: str
    unit: str = ""
    is_number: bool = False


@project_page()
def tests(request: ProjectRequest, project: Project) -> HttpResponse:
    listed = detailed(project).select_related(None).select_related("analysis", "lane", "mix")
    sieve = Sieve(request.GET, listed.only(*LISTED))
    found = sieve.qs if sieve.is_valid() else Test.objects.none()
    page = Paginator(found, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "project": project,
        "sieve": sieve.form,
        "page": page,
        "unplaced_count": awaiting_place(project.tests.all()).count(),
        "newest_id": project.tests.values_list("pk", flat=True).first(),
        **table_of(project, list(page)),
        **_choices(project, sieve.form.cleaned_data),
    }
    return render(request, "records/list.html", context)


def table_of(project: Project, tests: list[Test]) -> dict[str, Any]:
    """There is a column for each quantity that is a headline of some test on the page."""
    quantities = quantities_of(project)
    figures = [figures_of(project, test.analysis, quantities) for test in tests]
    keys = {figure.quantity.key for each in figures for figure in _foremost(each)}
    columns = [quantity for key, quantity in quantities.items() if key in keys]
    return {
        "rows": [_row(*pair, columns) for pair in zip(tests, figures, strict=True)],
        "headings": [
            Heading("Test", "name"),
            *(_heading(project, quantity) for quantity in columns),
            Heading("Basis", ""),
            *(Heading(key.title(), key) for key in ("place", "date", "method", "mix")),
        ],
    }


def _foremost(figures: list[Figure]) -> list[Figure]:
    """A scan's many parameters would crowd out every other column."""
    return figures if len(figures) <= HEADLINE_COUNT else figures[:2]


def _heading(project: Project, quantity: Quantity) -> Heading:
    unit = shown(project, quantity).unit
    unit = "" if quantity.short_label.startswith(unit) else unit
    return Heading(quantity.short_label, f"value.{quantity.key}", unit, is_number=True)


def _row(test: Test, figures: list[Figure], columns: list[Quantity]) -> Row:
    by_quantity = {figure.quantity: figure for figure in figures}
    cells = [by_quantity.get(quantity) for quantity in columns]
    bases = sorted({figure.basis for figure in cells if figure})
    return Row(test, method_label(test), _place(test), cells, bases)


def _place(test: Test) -> str:
    """Empty for a test that waits to be placed."""
    if test.shape != Test.Shape.POINT and test.place_note:
        return ""
    if test.site is None or (test.shape == Test.Shape.POINT and test.distance_m is None):
        nowhere = "Laboratory" if METHODS[test.method].is_off_road and not test.place_note else ""
        return nowhere if test.lon is None else f"{test.lat:.5f}, {test.lon:.5f}"
    station = f"from {start_label(test)}" if test.shape == Test.Shape.RUN else start_label(test)
    return " · ".join(str(part) for part in (test.site, station, test.lane) if part)


def _choices(project: Project, chosen: dict[str, Any]) -> dict[str, Any]:
    used = set(project.tests.order_by().values_list("method", flat=True).distinct())
    submission, point = chosen.get("submission"), chosen.get("point")
    return {
        "methods": [(name, each.spec.label) for name, each in METHODS.items() if name in used],
        "mixes": project.mixes.all(),
        "sites": project.sites.all(),
        "submission": submission and project.submissions.filter(pk=submission).first(),
        "point": point and project.test_points.filter(pk=point).first(),
    }
