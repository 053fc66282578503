"""Whether a draft may be issued."""

from collections.abc import Sequence

from django.utils import timezone

from roadqa.acceptance.models import Report
from roadqa.acceptance.reports.subjects import Subject, changes_of, named
from roadqa.projects.models import Project
from roadqa.results.models import Review, Test
from roadqa.results.records.facts import date_label
from workers.refusals import Refusal

State = Test.ReviewState


def obstacle_to(report: Report, subject: Subject) -> Refusal | None:
    if report.amends and (other := report.amends.amended_by):
        said = f"{report.amends} has been amended by {other.reference}. Amend that one instead."
        return Refusal("already_amended", said)
    if report.kind == Report.Kind.LOT and subject.decision is None:
        said = f"{report.lot} has not been decided. Decide it, then make the draft again."
        return Refusal("not_decided", said)
    if waiting := [test for test in subject.stated if not _may_be_issued(report.project, test)]:
        said = f"Not approved: {named(waiting)}. Have a second person approve, then issue."
        return Refusal("not_approved", said)
    if changes := changes_of(report, subject):
        said = "Make the draft again, and read it before you issue it."
        return Refusal("draft_outdated", f"{' '.join(changes)} {said}")
    return None


def reviews_of(project: Project, tests: Sequence[Test]) -> dict[int, str]:
    """In words, by test. A project that asks for no review says nothing of one not made."""
    said = {test.pk: "Not yet approved" for test in tests if _is_asked(project, test)}
    reviews = Review.objects.filter(test__in=tests).exclude(test__review_state=State.SUBMITTED)
    for review in reviews.select_related("test"):
        day = date_label(timezone.localdate(review.made_at))
        said[review.test_id] = f"{review.test.get_review_state_display()} by {review.person}, {day}"
    return said


def _is_asked(project: Project, test: Test) -> bool:
    return project.needs_approval or test.is_claimed


def _may_be_issued(project: Project, test: Test) -> bool:
    is_unasked = test.review_state == State.SUBMITTED and not _is_asked(project, test)
    return is_unasked or test.review_state == State.APPROVED
