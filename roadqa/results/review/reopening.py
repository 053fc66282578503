"""A review is of one analysis at one place and date. When those change, it is asked for anew."""

from collections.abc import Collection, Sequence

from django.urls import reverse

from roadqa.accounts.models import User
from roadqa.notices.sending import managers_of, notify
from roadqa.projects.models import Project
from roadqa.results.bulk import in_batches
from roadqa.results.history.acts import record_for_tests
from roadqa.results.models import Review, Test

LAPSED = "Submitted again, because something that bears on a verdict changed after it was {}."


def reopen_changed(project_id: int, test_ids: Collection[int]) -> None:
    for batch in in_batches(sorted(test_ids)):
        reviews = Review.objects.filter(test__in=batch).select_related("test")
        if tests := [review.test for review in reviews if not review.still_holds]:
            said = [(it, LAPSED.format(it.get_review_state_display().lower())) for it in tests]
            record_for_tests(None, "review lapsed", said)
            reopen(tests)
            ask_for_review(Project.objects.get(pk=project_id), None, tests)


def reopen(tests: Sequence[Test]) -> None:
    for batch in in_batches([test.pk for test in tests]):
        Review.objects.filter(test__in=batch).delete()
        Test.objects.filter(pk__in=batch).update(review_state=Test.ReviewState.SUBMITTED)


def ask_for_review(project: Project, submitter: User | None, tests: Sequence[Test]) -> None:
    if project.needs_approval or any(test.is_claimed for test in tests):
        path = reverse("review", args=[project.pk])
        text = "Results are waiting for review."
        notify(project, managers_of(project), text, path, key="review", actor=submitter)
