"""Every act on a non-conformance. Each goes into the history, and is told to whom it concerns."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from roadqa.acceptance.lots.standing import lots_of
from roadqa.acceptance.models import Decision, Disposition, Lot, NonConformance, Outcome
from roadqa.accounts.models import User
from roadqa.jobs.events import publish
from roadqa.notices.sending import managers_of, notify, people_of
from roadqa.projects.access import Access
from roadqa.projects.contractors import contractors_of
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project, Role
from roadqa.results.history.acts import record_act
from roadqa.results.models import Test
from roadqa.results.queries.reading import measurements_of
from roadqa.results.queries.selection import Condition, Selection
from roadqa.results.review.retests import mark_retest, names_of
from workers.refusals import Refusal

Step = NonConformance.Step


def possible_owners(project: Project) -> QuerySet[User]:
    return people_of(project, [Role.TECHNICIAN, Role.MANAGER])


def tests_in(lot: Lot) -> QuerySet[Test]:
    """All that have a value on its stretch, whether or not they count."""
    touching = (
        Condition("site", "in", (lot.site_id,)),
        Condition("to_m", "gte", lot.from_m),
        Condition("from_m", "lte", lot.to_m),
    )
    # Wider, since a range leaves out a length that only touches it.
    along = Selection(lot.project, (), touching, (lot.from_m - 1, lot.to_m + 1))
    in_lane = (pl.col("lane") == lot.lane_id).fill_null(True) if lot.lane_id else pl.lit(True)
    ids = {pk for rows in measurements_of(along) for pk in rows.filter(in_lane)["test"].unique()}
    return lot.project.tests.filter(pk__in=ids)


def follow_decision(decision: Decision) -> None:
    if decision.outcome != Outcome.FAIL:
        return
    if case := decision.lot.nonconformances.filter(disposition="").first():
        note(case, decision.decided_by, Step.FAILED_AGAIN, f"Failed. {decision.sentence}")
    else:
        _open(decision.lot, decision.decided_by, decision.sentence)


def tell_of_flag(lot: Lot) -> None:
    text, key = f"{lot} is flagged. {lot.flag}", f"lot {lot.pk} flagged"
    notify(lot.project, managers_of(lot.project), text, lot.get_absolute_url(), key=key)


def open_for(access: Access, lot: Lot) -> NonConformance:
    """For a lot that fails but is not decided yet. Deciding it would open one by itself."""
    access.require(Role.MANAGER)
    lot = lots_of([access.project]).get(pk=lot.pk)
    if Outcome.FAIL not in (lot.standing, lot.outcome):
        raise Refusal("lot_not_failed", f"{lot} has not failed.")
    with transaction.atomic():
        lock_project(lot.project_id)
        finding = lot.sentence if lot.outcome == Outcome.FAIL else lot.reason
        already = lot.nonconformances.filter(disposition="").first()
        return already or _open(lot, access.user, finding)


def assign(access: Access, case: NonConformance, owner: User) -> None:
    with changing(access, case, Role.MANAGER):
        if not possible_owners(case.project).filter(pk=owner.pk).exists():
            raise Refusal("bad_owner", "The owner must be a technician or manager of the project.")
        if case.owner != owner:
            case.owner = owner
            case.save(update_fields=["owner"])
            note(case, access.user, Step.ASSIGNED, f"{owner} is now the owner.")


def comment(access: Access, case: NonConformance, text: str) -> None:
    with changing(access, case, Role.TECHNICIAN, even_closed=True):
        note(case, access.user, Step.COMMENT, text)


def link_retest(access: Access, case: NonConformance, first: Test, retest: Test) -> None:
    with changing(access, case, Role.TECHNICIAN):
        if tests_in(case.lot).filter(pk__in=[first.pk, retest.pk]).count() < 2:
            raise Refusal("bad_retest", f"Choose two different tests that lie in {case.lot}.")
        mark_retest(retest, first, access.user)
        note(
            case, access.user, Step.RETEST, "{} is a retest of {}.".format(*names_of(retest, first))
        )


def close(access: Access, case: NonConformance, disposition: str, reasons: str) -> None:
    """The lot's own decision stays as it is until someone decides it again."""
    if disposition == Disposition.RETESTED:
        lot = lots_of([case.project]).get(pk=case.lot_id)
        if lot.outcome != Outcome.PASS:
            raise Refusal("lot_not_passing", f"{lot} does not pass. {lot.sentence}")
    with changing(access, case, Role.MANAGER):
        case.disposition, case.reasons, case.closed_at = disposition, reasons, timezone.now()
        case.save()
        note(case, access.user, Step.CLOSED, f"{case.get_disposition_display()}: {reasons}")


def reopen(access: Access, case: NonConformance, reasons: str) -> None:
    with changing(access, case, Role.MANAGER, even_closed=True):
        if other := case.lot.nonconformances.filter(disposition="").first():
            raise Refusal("already_open", f"{other} is open for {case.lot}.")
        case.disposition, case.reasons, case.closed_at = "", "", None
        case.save()
        note(case, access.user, Step.REOPENED, f"Reopened: {reasons}")


@contextmanager
def changing(
    access: Access, case: NonConformance, least: Role, even_closed: bool = False
) -> Iterator[None]:
    access.require(least)
    with transaction.atomic():
        lock_project(case.project_id)
        case.refresh_from_db()
        if not (case.is_open or even_closed):
            raise Refusal("closed", f"{case} is closed. A manager can reopen it.")
        yield


def note(case: NonConformance, user: User | None, step: Step, words: str) -> None:
    project = case.project
    record_act(project, user, step.value, words, about=str(case))
    for_managers = step in (Step.OPENED, Step.RETEST, Step.CLOSED)
    took_part = User.objects.filter(email__in=case.course().values("email"))
    told = [case.owner, *took_part, *(managers_of(project) if for_managers else ())]
    if step in (Step.OPENED, Step.FAILED_AGAIN, Step.CLOSED, Step.REOPENED):
        told += contractors_of(project)
    notify(project, told, f"{case}, {case.lot}: {words}", case.get_absolute_url(), actor=user)
    publish(project.pk, "nonconformance", id=case.pk)


def _open(lot: Lot, user: User | None, finding: str) -> NonConformance:
    cases = lot.project.nonconformances
    number = (cases.aggregate(last=Max("number"))["last"] or 0) + 1
    case = cases.create(lot=lot, number=number, finding=finding, owner=user)
    note(case, user, Step.OPENED, f"Opened, because {lot} fails. {finding}")
    return case
