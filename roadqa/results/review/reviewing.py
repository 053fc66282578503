"""Approving results, sending them back, and asking for that in a project."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q, QuerySet
from django.template.defaultfilters import pluralize
from django.urls import reverse

from roadqa.accounts.models import User
from roadqa.notices.sending import notify
from roadqa.projects.access import Access
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project, Role
from roadqa.results.bulk import in_batches
from roadqa.results.history.acts import record_act, record_for_tests
from roadqa.results.measurements import announce
from roadqa.results.models import Review, Test
from roadqa.results.review.reopening import ask_for_review, reopen
from workers.refusals import Refusal

State = Test.ReviewState
NOT_ASKED = "This project does not ask for approval of {}. A manager can turn that on under Review."
OWN_WORK = "You recorded, changed or reran {}, so another manager must review it."
NOT_CURRENT = "{} has been retracted or superseded, so there is nothing to review."
CHANGED = "{} changed after you opened it. Look at it again."


@transaction.atomic
def set_needs_approval(access: Access, is_needed: bool) -> None:
    access.require(Role.MANAGER)
    project = access.project
    lock_project(project.pk)
    project.needs_approval = is_needed
    other_way = Project.objects.filter(pk=project.pk, needs_approval=not is_needed)
    if other_way.update(needs_approval=is_needed):
        rule = "only once a second person approves them" if is_needed else "without approval"
        record_act(project, access.user, "review setting", f"Results now count {rule}.")
        announce(project.pk, [])


@transaction.atomic
def approve(access: Access, ids: Sequence[int], seen_at: dt.datetime | None = None) -> int:
    """All or none. `seen_at` is when the person read the results. Returns how many were new."""
    tests = _reviewable(access, ids, seen_at)
    tests = [test for test in tests if test.review_state != State.APPROVED]
    _review(access, tests, State.APPROVED, "")
    return len(tests)


@transaction.atomic
def send_back(
    access: Access, ids: Sequence[int], reason: str, seen_at: dt.datetime | None = None
) -> int:
    if not reason.strip():
        raise Refusal("no_reason", "Say why the result goes back, so that it can be put right.")
    tests = _reviewable(access, ids, seen_at)
    _review(access, tests, State.RETURNED, reason.strip())
    _tell_senders(access, tests, reason.strip())
    return len(tests)


@transaction.atomic
def submit_again(access: Access, test: Test) -> None:
    """For a result that stands as it is. One that is corrected is submitted again by that."""
    access.require(Role.TECHNICIAN)
    lock_project(access.project.pk)
    test.refresh_from_db()
    if test.review_state != State.RETURNED:
        raise Refusal("not_sent_back", f"{test} has not been sent back.")
    reopen([test])
    record_for_tests(access.user, "submitted", [(test, "Submitted again, unchanged.")])
    ask_for_review(access.project, access.user, [test])
    announce(access.project.pk, [test], [test])


def _reviewable(access: Access, ids: Sequence[int], seen_at: dt.datetime | None) -> list[Test]:
    access.require(Role.MANAGER)
    lock_project(access.project.pk)
    if not ids:
        raise Refusal("none_selected", "Tick the results first.")
    return [
        test for batch in in_batches(sorted(set(ids))) for test in _checked(access, batch, seen_at)
    ]


def _checked(access: Access, ids: Sequence[int], seen_at: dt.datetime | None) -> list[Test]:
    own = Test.objects.filter(project=access.project)
    tests = own.filter(pk__in=ids)
    if tests.count() < len(ids):
        raise Refusal("unknown_test", "One of these is not a test of this project.")
    _refuse_any(tests.exclude(pk__in=tests.needing_approval()), "review_not_asked", NOT_ASKED)
    _refuse_any(tests.exclude(pk__in=tests.current()), "not_current", NOT_CURRENT)
    _refuse_any(tests.exclude(pk__in=tests.by_others_than(access.user)), "own_work", OWN_WORK)
    if seen_at:
        newer = Q(analysis__created_at__gt=seen_at) | Q(history__made_at__gt=seen_at)
        _refuse_any(tests.filter(newer), "changed_meanwhile", CHANGED)
    return list(tests.order_by("pk"))


def _refuse_any(tests: QuerySet[Test], code: str, message: str) -> None:
    if test := tests.first():
        raise Refusal(code, message.format(test))


def _review(access: Access, tests: list[Test], state: State, reason: str) -> None:
    user = access.user
    for batch in in_batches(tests):
        Review.objects.filter(test__in=batch).delete()
        Test.objects.filter(pk__in=[test.pk for test in batch]).update(review_state=state)
    Review.objects.bulk_create(
        Review(test=test, reason=reason, made_by=user, person=str(user), **Review.deciding(test))
        for test in tests
    )
    said = f"{state.label}: {reason}" if reason else f"{state.label}."
    record_for_tests(user, state.label.lower(), [(test, said) for test in tests])
    announce(access.project.pk, tests, tests)


def _tell_senders(access: Access, tests: list[Test], reason: str) -> None:
    project, by_sender = access.project, defaultdict(list)
    for test in tests:
        by_sender[test.created_by_id].append(test)
    for sender in User.objects.filter(pk__in=[pk for pk in by_sender if pk]):
        first, *more = by_sender[sender.pk]
        others = f" and {len(more)} more result{pluralize(more)}" if more else ""
        text = f"{access.user} sent back {first}{others}: {reason}"
        page = reverse("tests", args=[project.pk]) + "?review=returned"
        path = page if more else reverse("test", args=[project.pk, first.pk])
        notify(project, [sender], text, path, actor=access.user)
