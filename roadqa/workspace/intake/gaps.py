"""What a batch of tests lacks of its place. Tests that lack the same are asked about once."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Any

from django.db.models import Exists, OuterRef

from roadqa.projects.models import Lane, Project, Source
from roadqa.results.findings import NEEDS_NO_START
from roadqa.results.models import Change, Test
from roadqa.results.registry import off_road_methods
from roadqa.workspace.intake.tallies import CURRENT

COLUMNS = (
    *("pk", "name", "shape", "submission_id", "source", "site_id", "lane_id", "direction"),
    *("wheel_path", "station_m", "distance_m", "offset_m", "place_note"),
    *("stated_site", "stated_lane", "test_point_id", "was_moved", "has_lanes"),
)


@dataclass(frozen=True)
class Gap:
    """`site_id`, `lane_id` and `direction` are what is already known."""

    shape: str
    site_id: int | None
    lane_id: int | None
    direction: str
    stated_site: str
    stated_lane: str
    lacks_start: bool

    @property
    def key(self) -> str:
        return hashlib.sha256(repr(astuple(self)).encode()).hexdigest()[:12]

    @property
    def is_run(self) -> bool:
        return self.shape == Test.Shape.RUN

    @property
    def needs_road(self) -> bool:
        """A spot with no word of where it lies may be a laboratory's specimen."""
        return self.shape != Test.Shape.POINT or bool(self.stated_site) or not self.lacks_start

    @property
    def lacks_site(self) -> bool:
        return self.site_id is None or self.lacks_start


def gaps_in(project: Project, submission_ids: Sequence[int]) -> dict[Gap, list[Any]]:
    """Each gap with its tests, as named tuples of COLUMNS."""
    on_road = project.tests.exclude(method__in=off_road_methods(), source="")
    on_road = on_road.exclude(analysis__raw__has_key=NEEDS_NO_START)
    tests = on_road.filter(CURRENT, submission__in=submission_ids).annotate(
        was_moved=Exists(Change.objects.filter(test=OuterRef("pk"), action=Change.Action.MOVED)),
        has_lanes=Exists(Lane.objects.filter(carriageway__site=OuterRef("site"))),
    )
    rows = list(tests.order_by("pk").values_list(*COLUMNS, named=True))
    per_file = Counter(row.submission_id for row in rows)
    gaps = defaultdict(list)
    for row in rows:
        lacks_start = _lacks_start(row, is_alone=per_file[row.submission_id] == 1)
        if lacks_start or _lacks_site(row) or _lacks_direction(row) or _lacks_lane(row):
            known = (row.site_id, row.lane_id, row.direction, row.stated_site, row.stated_lane)
            gaps[Gap(row.shape, *known, lacks_start)].append(row)
    return gaps


def _lacks_start(row: Any, is_alone: bool) -> bool:
    """The rows of a sheet with no positions are placed one by one, among the tests."""
    if row.shape == Test.Shape.RUN:
        return row.distance_m is None
    return row.shape == Test.Shape.POINT and is_alone and not row.source


def _lacks_site(row: Any) -> bool:
    """A fix that is near no site gains nothing from being given one."""
    can_choose = row.shape == Test.Shape.SECTIONS or row.place_note.endswith("Choose the site.")
    return row.site_id is None and row.source != Source.POINT and can_choose


def _lacks_direction(row: Any) -> bool:
    return row.shape == Test.Shape.RUN and not row.direction


def _lacks_lane(row: Any) -> bool:
    """Whoever moved a test and named no lane has given their answer."""
    is_on_site = row.shape == Test.Shape.SECTIONS or row.distance_m is not None
    is_own = row.source != Source.POINT and not row.was_moved
    return row.lane_id is None and row.has_lanes and is_on_site and is_own
