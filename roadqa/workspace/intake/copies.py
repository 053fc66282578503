"""Rows that an earlier sheet already gave, as when a sheet is corrected or grows by the day."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from roadqa.accounts.models import User
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project
from roadqa.results.bulk import in_batches
from roadqa.results.editing import retract_tests
from roadqa.results.models import Change, Submission, Test

# Another party's test of the same point on the same day is no copy.
SAME_TEST = ("test_point", "tested_on", "method", "purpose", "operator", "organisation")
SAME_RESULT = ("analysis__values", "distance_m", "offset_m", "lane", "wheel_path", "layer", "mix")


class Copy(NamedTuple):
    test_id: int
    earlier_id: int
    is_changed: bool


def copies_in(project: Project, submissions: Sequence[Submission]) -> dict[int, list[Copy]]:
    """By submission, in two queries."""
    named = project.tests.current().filter(test_point__isnull=False, retest_of=None)
    alike = named.filter(**{name: OuterRef(name) for name in SAME_TEST})
    later = named.filter(
        Exists(alike.filter(submission__lt=OuterRef("submission"))), submission__in=submissions
    )
    there = defaultdict(list)
    for row in _rows(named.filter(test_point__in=later.values("test_point"))):
        there[_identity(row)].append(row)
    found = defaultdict(list)
    for row in _rows(later):
        earlier = [it for it in there[_identity(row)] if it["submission"] < row["submission"]]
        if copy := _copy(row, earlier):
            found[row["submission"]].append(copy)
    return found


@transaction.atomic
def keep_one_of_each(submission: Submission, user: User) -> None:
    """An unchanged row keeps its first test, and so its approval and its part in decisions."""
    project = submission.project
    lock_project(project.pk)
    copies = copies_in(project, [submission])[submission.pk]
    spare = {
        f"Corrected by {submission}.": [it.earlier_id for it in copies if it.is_changed],
        "An earlier sheet has the same row.": [it.test_id for it in copies if not it.is_changed],
    }
    for reason, ids in spare.items():
        for batch in in_batches(ids):
            retract_tests(project, project.tests.filter(pk__in=batch), user, reason)


def _rows(tests: QuerySet[Test]) -> Any:
    from_files = tests.exclude(submission=None).order_by("pk")
    amended = Change.objects.filter(
        test=OuterRef("pk"), action__in=(Change.Action.EDITED, Change.Action.MOVED)
    )
    return from_files.values("pk", "submission", *SAME_TEST, *SAME_RESULT, amended=Exists(amended))


def _identity(row: dict[str, Any]) -> tuple[Any, ...]:
    return *(row[name] for name in SAME_TEST), frozenset(row["analysis__values"])


def _copy(row: dict[str, Any], earlier: list[dict[str, Any]]) -> Copy | None:
    for each in earlier:
        # What a person has put right since is not undone by the sheet's old words.
        compared = ("analysis__values",) if each["amended"] else SAME_RESULT
        if all(each[name] == row[name] for name in compared):
            return Copy(row["pk"], each["pk"], False)
    # Of several, there is no telling which one it corrects.
    return Copy(row["pk"], earlier[0]["pk"], True) if len(earlier) == 1 else None
