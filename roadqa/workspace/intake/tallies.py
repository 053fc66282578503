"""How many tests each submission gave, and where they were put."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import Case, Count, Exists, Max, Min, OuterRef, Q, QuerySet, When

from roadqa.projects.models import Site
from roadqa.projects.road import station_label
from roadqa.results.models import Analysis, Measurement, Test
from roadqa.results.records.backdrop import Backdrop
from roadqa.web.prepared import Unread, fetched, prepared

CURRENT = Q(analysis__state=Analysis.State.CURRENT)
PLACE_SHOWN = ("site", "lon", "lat", "shape", "distance_m", "direction", "lane__name", "wheel_path")


@dataclass(frozen=True)
class Tally:
    count: int = 0
    retracted: int = 0
    placed: int = 0
    first: int | None = None
    first_placed: int | None = None
    # How many have a note on why their place is incomplete, and one of the notes.
    noted: int = 0
    note: str | None = None
    where: str = ""
    has_road: bool = True

    @property
    def unplaced(self) -> int:
        return max(self.count - self.placed, 0) if self.has_road else 0


class Alike(NamedTuple):
    """Those of a submission's tests that share a state and a site, and are placed or not."""

    state: str
    site_id: int | None
    is_placed: bool
    size: int
    first: int
    noted: int
    note: str


def tallies_of(ids: Sequence[int], backdrop: Backdrop) -> dict[int, Tally]:
    """Of those of these submissions that have tests."""
    groups = defaultdict(list)
    for pk, *facts in fetched(_groups(backdrop.project.pk, *ids)):
        groups[pk].append(Alike(*facts))
    lone = [it.first for own in groups.values() for it in own if it.size == 1]
    places = dict(_lone_place(row, backdrop) for row in _lone_tests.unread(*lone))
    return {pk: _tally(own, places, backdrop.sites) for pk, own in groups.items()}


def _tally(groups: list[Alike], places: Mapping[int, str], sites: Mapping[int, Site]) -> Tally:
    current = [each for each in groups if each.state == Analysis.State.CURRENT]
    placed = [each for each in current if each.is_placed]
    # With no road, as in a laboratory, nobody needs a place or could act on a note.
    noted = [each for each in current if each.noted and sites]
    count = sum(each.size for each in current)
    return Tally(
        count=count,
        retracted=sum(each.size for each in groups if each.state == Analysis.State.RETRACTED),
        placed=sum(each.size for each in placed),
        first=min((each.first for each in current), default=None),
        first_placed=min((each.first for each in placed), default=None),
        noted=sum(each.noted for each in noted),
        note=max((each.note for each in noted), default=None),
        where=places.get(current[0].first, "") if count == 1 else _sites_of(placed, sites),
        has_road=bool(sites),
    )


@prepared
def _groups(project_id: int, *ids: int) -> QuerySet[Test, Any]:
    tests = Test.objects.filter(project=project_id, submission__in=ids).order_by()
    judged: Any = tests.annotate(is_placed=Case(When(_is_placed(), then=True), default=False))
    return judged.values_list("submission", "analysis__state", "site", "is_placed").annotate(
        Count("pk"), Min("pk"), noted=Count("pk", filter=~Q(place_note="")), note=Max("place_note")
    )


def _is_placed() -> Q:
    """Most tests tell by themselves, so that thousands of measurements need not be looked up."""
    is_point, on_site = Q(shape=Test.Shape.POINT), Q(site__isnull=False)
    wholly = (is_point & Q(distance_m__isnull=False)) | (~is_point & Q(place_note=""))
    own = Measurement.objects.filter(analysis=OuterRef("analysis"))
    # A robot's survey has a place, and no measurements.
    return (on_site & (wholly | ~Q(Exists(own)))) | Q(Exists(own.exclude(from_m=None, lon=None)))


@prepared
def _lone_tests(*ids: int) -> QuerySet[Test]:
    return Test.objects.filter(pk__in=ids).select_related("lane").only(*PLACE_SHOWN).order_by()


@lru_cache(maxsize=2000)
def _lone_place(row: Unread, backdrop: Backdrop) -> tuple[int, str]:
    test = row.read()
    return test.pk, _place_of(test, backdrop.sites)


def _sites_of(groups: list[Alike], sites: Mapping[int, Site]) -> str:
    ids = {each.site_id for each in groups if each.site_id}
    return f"{len(ids)} sites" if len(ids) > 1 else str(sites.get(min(ids, default=0), ""))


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
