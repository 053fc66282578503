"""How many tests each submission gave, and where they were put."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, Max, Min, OuterRef, Q, QuerySet

from roadqa.projects.models import Project, Site
from roadqa.projects.road import station_label
from roadqa.results.models import Analysis, Measurement, Submission, Test
from roadqa.web.prepared import fetched, prepared

CURRENT = Q(analysis__state=Analysis.State.CURRENT)
PLACE_SHOWN = ("site", "lon", "lat", "shape", "distance_m", "direction", "lane__name", "wheel_path")


@dataclass
class Tally:
    count: int = 0
    retracted: int = 0
    placed: int = 0
    first: int | None = None
    first_placed: int | None = None
    # How many have a note on why their place is incomplete, and one of the notes.
    noted: int = 0
    note: str | None = None
    site_count: int = 0
    site_id: int | None = None
    where: str = ""
    has_road: bool = True

    @property
    def unplaced(self) -> int:
        return max(self.count - self.placed, 0) if self.has_road else 0


def tallies_of(project: Project, submissions: Sequence[Submission]) -> dict[int, Tally]:
    tallies = _counted(project.pk, [each.pk for each in submissions]) if submissions else {}
    lone = [tally.first for tally in tallies.values() if tally.count == 1]
    lone_tests = Test.objects.select_related("lane").only(*PLACE_SHOWN).in_bulk(lone)
    sites = project.sites.in_bulk()
    for tally in tallies.values():
        test = lone_tests.get(tally.first)
        tally.where = _place_of(test, sites) if test else _sites_of(tally, sites)
        if not sites:
            # With no road, as in a laboratory, nobody needs a place or could act on a note.
            tally.has_road, tally.noted, tally.note = False, 0, None
    return tallies


def _counted(project_id: int, ids: list[int]) -> dict[int, Tally]:
    tallies = {
        pk: Tally(count=count, retracted=retracted, first=first, noted=noted, note=note)
        for pk, count, retracted, first, noted, note in fetched(_states(project_id, *ids))
    }
    for pk, *places in fetched(_places(project_id, *ids)):
        # Its tests may have arrived between the two queries.
        if tally := tallies.get(pk):
            tally.placed, tally.first_placed, tally.site_count, tally.site_id = places
    return tallies


@prepared
def _states(project_id: int, *ids: int) -> QuerySet[Test, Any]:
    tests = Test.objects.filter(project=project_id, submission__in=ids).order_by()
    return tests.values_list("submission").annotate(
        count=Count("pk", filter=CURRENT),
        retracted=Count("pk", filter=Q(analysis__state=Analysis.State.RETRACTED)),
        first=Min("pk", filter=CURRENT),
        noted=Count("pk", filter=CURRENT & ~Q(place_note="")),
        note=Max("place_note", filter=CURRENT),
    )


@prepared
def _places(project_id: int, *ids: int) -> QuerySet[Test, Any]:
    located = Measurement.objects.filter(analysis=OuterRef("analysis"))
    # A robot's survey has a place, and no measurements.
    on_site = Q(site__isnull=False) & ~Q(Exists(located))
    # A point's measurements are where it is, so thousands of them need not be looked up.
    on_chainage = Q(shape=Test.Shape.POINT, site__isnull=False, distance_m__isnull=False)
    placed = CURRENT & (on_chainage | Q(Exists(located.exclude(from_m=None, lon=None))) | on_site)
    tests = Test.objects.filter(placed, project=project_id, submission__in=ids).order_by()
    return tests.values_list("submission").annotate(
        Count("pk"), Min("pk"), Count("site", distinct=True), Min("site")
    )


def _sites_of(tally: Tally, sites: Mapping[int, Site]) -> str:
    if tally.site_count > 1:
        return f"{tally.site_count} sites"
    return str(sites.get(tally.site_id or 0, ""))


def _place_of(test: Test, sites: Mapping[int, Site]) -> str:
    if (site := sites.get(test.site_id or 0)) is None:
        return "" if test.lon is None else f"{test.lat:.5f}, {test.lon:.5f}"
    word = "from" if test.shape == Test.Shape.RUN else "at"
    station = "" if test.distance_m is None else f" {word} {station_label(site, test.distance_m)}"
    parts = (
        f"{site}{station}",
        test.get_direction_display().lower() if test.shape == Test.Shape.RUN else "",
        test.lane.name if test.lane else "",
        test.get_wheel_path_display().lower(),
    )
    return ", ".join(filter(None, parts))
