"""Adding, renaming, moving and deleting test points. Pages and the API both come here."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Q, QuerySet

from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project, Source, TestPoint
from roadqa.projects.names import name_words
from roadqa.projects.placing import settle
from roadqa.results.editing import follow_points
from roadqa.wording import counted
from roadqa.workspace.roads.changes import read_afresh
from workers.refusals import Refusal


def points_of(project: Project) -> QuerySet[TestPoint]:
    """With `test_count`, and `follower_count` for the tests that have no position of their own."""
    return project.test_points.annotate(
        test_count=Count("tests"),
        follower_count=Count("tests", filter=Q(tests__source=Source.POINT)),
    ).order_by("name")


@transaction.atomic
def save_point(
    point: TestPoint, name: str | None = None, place: dict[str, Any] | None = None
) -> TestPoint:
    """`place` is what PlaceForm or PlaceSerializer gives."""
    lock_project(point.project_id)
    if point.pk:
        read_afresh(point)
    if name is not None:
        _check_name(point, name)
        point.name = name
    if place is not None:
        _move(point, place)
    point.save()
    follow_points([point])
    return point


@transaction.atomic
def delete_point(point: TestPoint) -> None:
    lock_project(point.project_id)
    if count := point.tests.count():
        raise Refusal(
            "point_in_use",
            f"“{point}” has {counted(count, 'test')}, so it cannot be deleted. Give them "
            "another test point or a position of their own first.",
        )
    point.delete()


def _move(point: TestPoint, place: dict[str, Any]) -> None:
    for name, value in place.items():
        setattr(point, name, value)
    # Only a chainage with no site still has use for the name of the road that it waits for.
    if point.site or point.source != Source.CHAINAGE:
        point.stated_site = point.stated_lane = ""
    settle(point, point.project.sites.all())


def _check_name(point: TestPoint, name: str) -> None:
    """Sheets name a point in any spelling, so P-01 and p1 are one name."""
    words = name_words(name)
    for other in point.project.test_points.exclude(pk=point.pk).values_list("name", flat=True):
        if name_words(other) == words:
            fault = f"The project already has a test point called “{other}”."
            raise ValidationError({"name": fault})
