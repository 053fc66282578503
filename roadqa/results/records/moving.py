"""Putting one test at a place that a person gave, and at a test point named with it."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from roadqa.accounts.models import User
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project, Site, TestPoint
from roadqa.projects.road import road_of
from roadqa.projects.unit_fields import read_station, station_text
from roadqa.results.describing import Describer
from roadqa.results.editing import follow_points, move_tests, place
from roadqa.results.models import Test

MOST_MARKERS = 200


@transaction.atomic
def move_test(project: Project, test: Test, user: User, fields: dict[str, Any]) -> None:
    """`fields` are those of `move_tests`, with a test point given by name as `point`."""
    lock_project(project.pk)
    move_tests(project, [test], user, **with_point(project, fields))


def with_point(project: Project, fields: dict[str, Any]) -> dict[str, Any]:
    """Swaps the name `point` for its `test_point`. Call it holding the project's lock."""
    if "point" not in fields:
        return fields
    where = {name: value for name, value in fields.items() if name != "point"}
    point = _point_named(project, fields["point"], where) if fields["point"] else None
    return where | {"test_point": point}


def _point_named(project: Project, name: str, where: dict[str, Any]) -> TestPoint:
    """A new point, or one with no place yet, takes the test's."""
    describer, trial = Describer(project, []), Test(project=project, shape=Test.Shape.POINT)
    if where["source"] != "point":
        place(trial, describer.sites, **where)
    point = describer.test_point(trial, name)
    if point is None:
        fault = (
            f"The test point {name} is in another lane, or too far from this place. "
            "Leave the name empty or use another, or move the test point itself under Road."
        )
        raise ValidationError({"point": fault})
    describer.save_points()
    follow_points(describer.newly_placed_points)
    return point


def marker_at(test: Test, site: Site, run_m: float, station: str) -> dict[str, float]:
    """A marker that was there before keeps its choice between two places of one station."""
    station_m = read_station(station, site.station_unit)
    if len(road_of(site).stationing.distances_at(station_m)) < 2:
        return {"run_m": run_m, "station_m": station_m}
    for marker in test.markers if site == test.site else ():
        if abs(marker["station_m"] - station_m) < 0.001:
            return marker | {"run_m": run_m}
    raise ValidationError(
        f"{station_text(station_m, site.station_unit)} occurs twice on {site}, because of a "
        "station equation. Use a marker outside the overlap."
    )
