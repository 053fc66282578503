"""Rows that stand as repeats of an earlier sheet's, and that only a person can call corrections.

A sheet that is plainly sent again needs none of this: see `specimens.resending`.
"""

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
from roadqa.results.models import Analysis, Change, Submission, Test

# Another party's test of the same point on the same day is no copy.
SAME_TEST = ("test_point", "tested_on", "method", "purpose", "operator", "organisation")
SAME_RESULT = ("analysis__values", "distance_m", "offset_m", "lane", "wheel_path", "layer", "mix")
RETRACTED = Analysis.State.RETRACTED
Row = dict[str, Any]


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
    # A sheet that also gave the earlier result, since retracted as a copy, does not correct it.
    beside = {name: OuterRef(name) for name in ("submission", "test_point", "tested_on")}
    later = later.exclude(Exists(Test.objects.filter(analysis__state=RETRACTED, **beside)))
    there = defaultdict(list)
    for row in _rows(named.filter(test_point__in=later.values("test_point"))):
        there[_identity(row)].append(row)
    by_sheet = defaultdict(list)
    for row in _rows(later):
        by_sheet[row["submission"], _identity(row)].append(row)
    found: dict[int, list[Copy]] = defaultdict(list)
    for (sheet, identity), rows in by_sheet.items():
        found[sheet] += _copies(rows, [it for it in there[identity] if it["submission"] < sheet])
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


def _identity(row: Row) -> tuple[Any, ...]:
    return *(row[name] for name in SAME_TEST), frozenset(row["analysis__values"])


def _copies(rows: list[Row], earlier: list[Row]) -> list[Copy]:
    """Of one sheet's tests of a point and day. One more of them is a further test."""
    copies, new, free = [], [], list(earlier)
    for row in rows:
        if twin := next((each for each in free if _is_same(each, row)), None):
            free.remove(twin)
            copies.append(Copy(row["pk"], twin["pk"], False))
        else:
            new.append(row)
    gone = [each for each in free if not any(_is_same(each, row) for row in rows)]
    # Of several, there is no telling which corrects which.
    if len(new) == len(gone) == 1:
        copies.append(Copy(new[0]["pk"], gone[0]["pk"], True))
    return copies


def _is_same(earlier: Row, row: Row) -> bool:
    """What a person has put right since is not undone by the sheet's old words."""
    compared = ("analysis__values",) if earlier["amended"] else SAME_RESULT
    return all(earlier[name] == row[name] for name in compared)
