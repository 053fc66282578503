"""Tests as the rows of a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.db.models import QuerySet

from roadqa.projects.display import shown
from roadqa.projects.models import Project
from roadqa.results.models import Test
from roadqa.results.records.backdrop import Backdrop
from roadqa.results.records.facts import start_label
from roadqa.results.records.figures import HEADLINE_COUNT, Figure, figures_of, method_label
from roadqa.results.registry import METHODS
from roadqa.web.prepared import Unread, prepared
from workers.contract import Quantity

# Reading the rest of a test, its file and its job would take longer than all else on the page.
LISTED = (
    *("project", "name", "method", "shape", "tested_on", "review_state", "mix__name"),
    *("by_contractor", "purpose"),
    *("site", "lane__name", "lon", "lat", "distance_m", "station_m", "place_note"),
    *(f"analysis__{name}" for name in ("state", "values", "bases", "notes", "warnings")),
)


@dataclass(frozen=True, eq=False)
class Entry:
    test: Test
    method: str
    place: str
    figures: list[Figure]


@dataclass(frozen=True)
class Row:
    entry: Entry
    # The keys of the table's quantities.
    columns: tuple[str, ...]

    @property
    def test(self) -> Test:
        return self.entry.test

    @property
    def figures(self) -> list[Figure | None]:
        by_key = {figure.quantity.key: figure for figure in self.entry.figures}
        return [by_key.get(key) for key in self.columns]

    @property
    def bases(self) -> list[str]:
        return sorted({figure.basis for figure in self.figures if figure})


@dataclass(frozen=True)
class Heading:
    label: str
    key: str
    unit: str = ""
    is_number: bool = False


def entry_of(test: Test, backdrop: Backdrop) -> Entry:
    figures = figures_of(backdrop.project, test.analysis, backdrop.quantities)
    return Entry(test, method_label(test), _place(test), figures)


def entries_of(ids: Sequence[int], backdrop: Backdrop) -> list[Entry]:
    """In the order of `ids`. An unchanged test gives the same entry as it did before."""
    found = {}
    for row in _listed.unread(backdrop.project.pk, *ids):
        entry = _entry(row, backdrop)
        # A class can be renamed without a change to the test.
        has_class = any(figure.quantity.is_class for figure in entry.figures)
        found[entry.test.pk] = entry_of(entry.test, backdrop) if has_class else entry
    return [found[pk] for pk in ids if pk in found]


@prepared
def _listed(project_id: int, *ids: int) -> QuerySet[Test]:
    tests = Test.objects.filter(project=project_id, pk__in=ids).order_by()
    return tests.select_related("analysis", "lane", "mix").only(*LISTED)


@lru_cache(maxsize=2000)
def _entry(row: Unread, backdrop: Backdrop) -> Entry:
    test = row.read()
    test.project, test.site = backdrop.project, backdrop.sites.get(test.site_id)
    return entry_of(test, backdrop)


def table_of(entries: list[Entry], backdrop: Backdrop) -> dict[str, Any]:
    """There is a column for each quantity that is a headline of some test on the page."""
    keys = {figure.quantity.key for each in entries for figure in _foremost(each.figures)}
    columns = tuple(key for key in backdrop.quantities if key in keys)
    return {
        "rows": [Row(entry, columns) for entry in entries],
        "headings": [
            Heading("Test", "name"),
            *(_heading(backdrop.project, backdrop.quantities[key]) for key in columns),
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


def _place(test: Test) -> str:
    """Empty for a test that waits to be placed."""
    if test.shape != Test.Shape.POINT and test.place_note:
        return ""
    if test.site is None or (test.shape == Test.Shape.POINT and test.distance_m is None):
        nowhere = "Laboratory" if METHODS[test.method].is_off_road and not test.place_note else ""
        return nowhere if test.lon is None else f"{test.lat:.5f}, {test.lon:.5f}"
    station = f"from {start_label(test)}" if test.shape == Test.Shape.RUN else start_label(test)
    return " · ".join(str(part) for part in (test.site, station, test.lane) if part)
