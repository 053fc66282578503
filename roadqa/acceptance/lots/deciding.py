"""Freezes a lot's verdict as a decision."""

from collections.abc import Callable, Sequence

from django.db import transaction

from roadqa.acceptance.lots.changes import outdate, record, stamps_of
from roadqa.acceptance.lots.judging import judge
from roadqa.acceptance.lots.verdicts import Verdict
from roadqa.acceptance.models import Decision, Lot, Outcome
from roadqa.projects.access import Access
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Role
from workers.refusals import Refusal

_ON_DECISION: list[Callable[[Decision], None]] = []
_CHANGED = "The results or the limits changed a moment ago. Look at the verdict, then decide again."


def register_on_decision(callback: Callable[[Decision], None]) -> None:
    """It is called inside the transaction that makes the decision."""
    _ON_DECISION.append(callback)


def decide(access: Access, lot: Lot, remarks: str = "", seen: str = "") -> Decision:
    """`seen` is the fingerprint of the verdict that the person was looking at, if any."""
    stamp, (verdict,) = _judged(access, [lot.pk])
    if seen and seen != verdict.fingerprint:
        raise Refusal("verdict_changed", _CHANGED)
    if verdict.outcome == Outcome.NOT_ENOUGH:
        raise Refusal("not_enough_tests", f"{lot} cannot be decided yet. {verdict.sentence}")
    if is_decided(verdict):
        raise Refusal("already_decided", f"Nothing has changed since {lot} was decided.")
    (decision,) = _freeze(access, stamp, [verdict], remarks)
    lot.decision, lot.flag = decision, ""
    return decision


def accept_passing(access: Access, lots: Sequence[Lot]) -> list[Decision]:
    """Decides those that pass and have never been decided."""
    stamp, verdicts = _judged(access, [lot.pk for lot in lots])
    passing = [it for it in verdicts if it.outcome == Outcome.PASS and not it.lot.decision_id]
    return _freeze(access, stamp, passing, "")


def is_decided(verdict: Verdict) -> bool:
    last = verdict.lot.decision
    fresh = verdict.specification and verdict.specification.pk, verdict.fingerprint
    return last is not None and (last.specification_id, last.fingerprint) == fresh


def _judged(access: Access, ids: Sequence[int]) -> tuple[str, list[Verdict]]:
    """Outside the lock, which a long survey would hold for seconds."""
    access.require(Role.MANAGER)
    stamp = stamps_of([access.project.pk])[access.project.pk]
    return stamp, judge(access.project.lots.in_bulk(ids).values())


@transaction.atomic
def _freeze(access: Access, stamp: str, verdicts: list[Verdict], remarks: str) -> list[Decision]:
    project = access.project
    lock_project(project.pk)
    if stamps_of([project.pk])[project.pk] != stamp:
        raise Refusal("verdict_changed", _CHANGED)
    decisions = [_decision(access, verdict, remarks) for verdict in verdicts]
    outdate(project.pk)
    return decisions


def _decision(access: Access, verdict: Verdict, remarks: str) -> Decision:
    lot = verdict.lot
    assert verdict.specification
    lot.decision = decision = lot.decisions.create(
        project=access.project,
        specification=verdict.specification,
        outcome=verdict.outcome,
        sentence=verdict.sentence,
        limits=[each.as_json() for each in verdict.limits],
        fingerprint=verdict.fingerprint,
        remarks=remarks,
        decided_by=access.user,
    )
    lot.outcome, lot.sentence, lot.flag = verdict.outcome, verdict.sentence, ""
    lot.save(update_fields=["decision", "outcome", "sentence", "flag"])
    version = f"specification version {verdict.specification.version}"
    record(access, "lot decided", f"{decision}, by {version}. {verdict.sentence}", lot)
    for callback in _ON_DECISION:
        callback(decision)
    return decision
