"""How many tests each submission gave, and where they were put."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, Max, Min, OuterRef, Q

from roadqa.projects.models import Project, Site
from roadqa.projects.road import station_label
from roadqa.results.models import Analysis, Measurement, Submission, Test

CURRENT = Q(analysis__state=Analysis.State.CURRENT)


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
        return self.count - self.placed if self.has_road else 0


def tallies_of(project: Project, submissions: Sequence[Submission]) -> dict[int, Tally]:
    tests = project.tests.filter(submission__in=submissions).order_by().values("submission")
    tallies: dict[int, Tally] = {}
    for row in tests.annotate(**{f"tally_{name}": it for name, it in _aggregates().items()}):
        counts: dict[str, Any] = {name.removeprefix("tally_"): it for name, it in row.items()}
        submission_id = counts.pop("submission")
        tallies[submission_id] = Tally(**counts)
    lone = [tally.first for tally in tallies.values() if tally.count == 1]
    lone_tests, sites = project.tests.select_related("lane").in_bulk(lone), project.sites.in_bulk()
    for tally in tallies.values():
        test = lone_tests.get(tally.first)
        tally.where = _place_of(test, sites) if test else _sites_of(tally, sites)
        if not sites:
            # With no road, as in a laboratory, nobody needs a place or could act on a note.
            tally.has_road, tally.noted, tally.note = False, 0, None
    return tallies


def _aggregates() -> dict[str, Any]:
    located = Measurement.objects.filter(analysis=OuterRef("analysis"))
    # A robot's survey has a place, and no measurements.
    on_site = Q(site__isnull=False) & ~Q(Exists(located))
    placed = CURRENT & (Q(Exists(located.exclude(from_m=None, lon=None))) | on_site)
    return {
        "count": Count("pk", filter=CURRENT),
        "retracted": Count("pk", filter=Q(analysis__state=Analysis.State.RETRACTED)),
        "placed": Count("pk", filter=placed),
        "first": Min("pk", filter=CURRENT),
        "first_placed": Min("pk", filter=placed),
        "noted": Count("pk", filter=CURRENT & ~Q(place_note="")),
        "note": Max("place_note", filter=CURRENT),
        "site_count": Count("site", filter=placed, distinct=True),
        "site_id": Min("site", filter=placed),
    }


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
