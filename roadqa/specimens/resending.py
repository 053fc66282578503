"""A sheet that is sent again leaves one counting test for each row. The others are retracted."""

from collections.abc import Iterator, Sequence

from django.db.models import Q
from django.template.defaultfilters import pluralize

from roadqa.results.bulk import in_batches
from roadqa.results.editing import retract_tests
from roadqa.results.measurements import announce
from roadqa.results.models import Measurement, Submission, Test
from roadqa.specimens.amendments import keep_amendments
from roadqa.specimens.editions import Match, rows_sent_again
from roadqa.specimens.sheet_rows import sheet_rows
from workers.contract import Notice

SECTION = ("quantity", "given_from_m", "given_to_m")


def count_rows_once(submission: Submission) -> list[Notice]:
    """Only as a sheet is first recorded, so that what a person reinstates stays counting."""
    others = _sheets_like(submission)
    own = sheet_rows(submission.pk) if others else []
    notices, settled = [], set[int]()
    for other in others:
        # Files that are dropped together may be analysed in any order.
        sheets = (other, sheet_rows(other.pk)), (submission, own)
        (earlier, old), (later, new) = sorted(sheets, key=lambda each: each[0].pk)
        share_a_name = earlier.name.casefold() == later.name.casefold()
        found = rows_sent_again(old, new, share_a_name, _is_same_pass)
        if matches := list(_both_counting(found, earlier, later, settled)):
            _retract_spares(matches, earlier, later)
            notices.append(_notice(matches, other))
    return notices


def _sheets_like(submission: Submission) -> list[Submission]:
    """Another organisation's test of the same point on the same day is no copy."""
    first = submission.tests.select_related("analysis").order_by("pk").first()
    if first is None or first.analysis is None:
        return []
    days = submission.tests.values("tested_on")
    alike = Q(tested_on__in=days) | Q(analysis__values=first.analysis.values)
    if days.filter(tested_on=None).exists():
        alike |= Q(tested_on=None)
    theirs = submission.project.tests.filter(method=first.method, organisation=first.organisation)
    sheets = Submission.objects.filter(pk__in=theirs.filter(alike).values("submission"))
    counting = sheets.filter(pk__in=theirs.current().values("submission"))
    return list(counting.exclude(pk=submission.pk).order_by("-pk"))


def _is_same_pass(earlier_id: int, later_id: int) -> bool:
    """It has every section of the earlier survey, and most with the very same value."""
    old, new = (
        Measurement.objects.filter(analysis__in=Test.objects.filter(pk=pk).values("analysis"))
        for pk in (earlier_id, later_id)
    )

    def lacking(*columns: str) -> int:
        kept, sent = (each.order_by().values_list(*columns) for each in (old, new))
        return kept.difference(sent).count()

    return not lacking(*SECTION) and 2 * lacking(*SECTION, "value") <= old.count()


def _both_counting(
    matches: Sequence[Match], earlier: Submission, later: Submission, settled: set[int]
) -> Iterator[Match]:
    """`settled` are rows that have met their forerunner, and so replace no further test."""
    tests = Test.objects.filter(submission__in=(earlier, later)).current()
    free = set(tests.values_list("pk", flat=True)) - settled if matches else set()
    for match in matches:
        if (pair := {match.earlier.pk, match.later.pk}) <= free:
            settled |= pair
            yield match


def _retract_spares(matches: Sequence[Match], earlier: Submission, later: Submission) -> None:
    """An unchanged row keeps its first test, and so its approval and its part in decisions."""
    changed = [each for each in matches if each.is_changed]
    keep_amendments(changed, earlier, later)
    _keep_retests_linked({each.earlier.pk: each.later.pk for each in changed}, later.project_id)
    spare = {
        f"Corrected by {later}.": [each.earlier.pk for each in changed],
        f"{earlier} has the same row.": [each.later.pk for each in matches if not each.is_changed],
    }
    for reason, ids in spare.items():
        for batch in in_batches(ids):
            retract_tests(
                later.project, Test.objects.filter(pk__in=batch), later.created_by, reason
            )


def _keep_retests_linked(successors: dict[int, int], project_id: int) -> None:
    """A corrected retest is still a retest, and a corrected first test has still been retested."""
    linked = Test.objects.filter(project=project_id).exclude(retest_of=None)
    links = {
        successors.get(pk, pk): successors.get(first, first)
        for pk, first in linked.values_list("pk", "retest_of")
        if pk in successors or first in successors
    }
    for pk, first in links.items():
        Test.objects.filter(pk=pk).update(retest_of=first)
    if links:
        announce(project_id, list(Test.objects.filter(pk__in=links)))


def _notice(matches: Sequence[Match], other: Submission) -> Notice:
    changed = sum(each.is_changed for each in matches)
    how = f"and {changed:,} of them changed" if changed else "unchanged"
    if changed and len(matches) == 1:
        how = "and has changed"
    return Notice(
        "sent_again",
        f"{len(matches):,} test{pluralize(matches)} also came in {other}, {how}. Each counts once, "
        "as last sent, and its spare is retracted. If one is a true repeat, reinstate it under "
        "Tests.",
    )
