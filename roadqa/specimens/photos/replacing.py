"""A photo counts once: whatever takes its photos over retracts the result that had them."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import QuerySet

from roadqa.accounts.models import User
from roadqa.jobs.queue import cancel
from roadqa.projects.models import Source
from roadqa.results.editing import reinstate_tests, retract_tests
from roadqa.results.models import Analysis, Change, Submission, Test
from roadqa.specimens.photos.models import Photo
from workers.contract import Notice
from workers.refusals import Refusal

REGROUPED = "Its photos were regrouped."


def replace(submission: Submission, user: User | None) -> None:
    """One that never gave a result leaves no record worth keeping. Its originals stay."""
    if submission.job:
        cancel(submission.job)
    if submission.tests.exists():
        retract_tests(submission.project, submission.tests.all(), user, REGROUPED)
    else:
        submission.delete()


def restore(submission: Submission, user: User | None) -> None:
    """For a grouping that comes back. What a person retracted stays retracted."""
    for test in submission.tests.filter(analysis__state=Analysis.State.RETRACTED):
        retraction = test.history.filter(action=Change.Action.RETRACTED).first()
        if retraction and retraction.reason == REGROUPED:
            reinstate_tests(submission.project, [test], user)


def take_over(submission: Submission) -> list[Notice]:
    """As a set is stored. One that was sent as a set may share photos with an earlier one."""
    photos = Photo.objects.filter(upload__in=submission.files.values("upload"))
    taken = photos.exclude(submission=submission)
    rivals = list(_rivals(submission))
    for rival in rivals:
        rival.photos.update(submission=None, is_pinned=True)
        replace(rival, submission.job.created_by if submission.job else None)
    taken.update(submission=submission, is_pinned=True)
    message = "It shares photos with {}, and replaces that, so that none is counted twice."
    return [Notice("replaces_set", message.format(rival)) for rival in rivals]


def refuse_counting_twice(tests: Sequence[Test]) -> None:
    for test in tests:
        if test.submission and (rival := _rivals(test.submission).first()):
            raise Refusal(
                "photos_regrouped",
                f"Photos of {test} now belong to {rival}, and would be counted twice. Regroup "
                "them under Photos instead.",
            )


def _rivals(submission: Submission) -> QuerySet[Submission]:
    """Those that hold any of its photos, and those of its method that count any of them."""
    uploads = submission.files.values("upload")
    others = submission.project.submissions.exclude(pk=submission.pk)
    counting = others.filter(
        method=submission.method,
        files__upload__in=uploads,
        tests__analysis__state=Analysis.State.CURRENT,
    )
    holding = others.filter(photos__upload__in=uploads)
    return others.filter(pk__in=counting.values("pk")) | others.filter(pk__in=holding.values("pk"))


def inheritance(submission: Submission) -> dict[str, Any]:
    """Its details, with what people have since changed, for the set that takes its place."""
    test, details = submission.tests.first(), dict(submission.details)
    done = set(test.history.values_list("action", flat=True)) if test else set()
    if test and Change.Action.EDITED in done:
        details |= _description(test)
    if test and Change.Action.MOVED in done:
        details |= _place(test)
    return details


def _description(test: Test) -> dict[str, Any]:
    texts = _fields(test, ("operator", "instrument", "purpose", "remarks"))
    surface = {name: test.stated(name) for name in ("layer", "laid_on")}
    mix = test.stated("mix")
    return texts | surface | {"date": test.tested_on, "mix": mix and mix.name}


def _place(test: Test) -> dict[str, Any]:
    place: dict[str, Any] = dict.fromkeys(("station", "station_m", "latitude", "longitude"))
    place["point"] = test.test_point and test.test_point.name
    if test.source == Source.POINT:
        return place
    place |= {"site": test.site and test.site.name, "lane": test.lane and test.lane.name}
    if test.source == Source.CHAINAGE:
        return place | _fields(test, ("wheel_path", "station_m", "offset_m"))
    fix = {"latitude": test.lat, "longitude": test.lon}
    return place | fix | _fields(test, ("wheel_path", "accuracy_m"))


def _fields(test: Test, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(test, name) for name in names}
