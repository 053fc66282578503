"""A round's life: drafted, opened, closed for good."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from roadqa.accounts.models import User
from roadqa.interlab.models import Consortium, Participant, Round, RoundResult
from workers.refusals import Refusal

CODE_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ"
FROZEN_ONCE_OPEN = ("replicates", "standard")
WHY_NOT: dict[str, str] = {
    Round.State.DRAFT: "This round has not opened yet.",
    Round.State.OPEN: "This round is open, so its plan is frozen and its results are sealed.",
    Round.State.CLOSED: "This round has closed, and cannot be changed or reopened.",
}


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones())


@contextmanager
def changing(round: Round, *states: str) -> Iterator[None]:
    """Holds the round's row, so that nothing is written across its opening or closing."""
    with transaction.atomic():
        round.refresh_from_db(from_queryset=Round.objects.select_for_update(no_key=True))
        require_state(round, *states)
        yield


def require_state(round: Round, *states: str) -> None:
    if round.state not in states:
        raise Refusal(f"round_{round.state}", WHY_NOT[round.state])


def record(round: Round, user: User | None, text: str, is_named: bool = False) -> None:
    round.acts.create(text=text, made_by=user, is_named=is_named)


def draft_round(consortium: Consortium, fields: Mapping[str, Any]) -> Round:
    round = Round(consortium=consortium, **fields)
    _check(round, is_deadline_new=True)
    round.save()
    return round


def change_round(round: Round, user: User, fields: Mapping[str, Any]) -> None:
    with changing(round, Round.State.DRAFT, Round.State.OPEN):
        changes = {name: new for name, new in fields.items() if new != getattr(round, name)}
        if round.is_open and changes.keys() & FROZEN_ONCE_OPEN:
            raise Refusal("round_open", WHY_NOT[round.state])
        for name, value in changes.items():
            setattr(round, name, value)
        _check(round, is_deadline_new="deadline" in changes)
        round.save()
        if round.is_open and "deadline" in changes:
            record(round, user, f"Moved the deadline to {round.due}.")
        if round.is_open and "instructions" in changes:
            record(round, user, "Changed the instructions.")


def _check(round: Round, is_deadline_new: bool) -> None:
    round.full_clean()
    if round.time_zone not in time_zones():
        raise ValidationError({"time_zone": "Give a time zone such as Europe/Prague."})
    if is_deadline_new and (round.is_overdue or round.deadline.year > timezone.now().year + 10):
        raise ValidationError({"deadline": "Choose a time to come, within ten years."})


def delete_draft(round: Round) -> None:
    with changing(round, Round.State.DRAFT):
        round.delete()


def open_round(round: Round, user: User) -> None:
    with changing(round, Round.State.DRAFT):
        _require_files_read(round)
        items = list(round.items.all())
        if not items:
            raise Refusal("no_items", "Add at least one sample before you open the round.")
        shown = {item.photo_of_id for item in items}
        if bare := [item for item in items if item.photos_only and item.pk not in shown]:
            raise Refusal("no_photos", f"{bare[0]} is graded from photos. Add them first.")
        if round.is_overdue:
            raise Refusal("overdue", "The deadline has passed. Move it, then open the round.")
        round.state = Round.State.OPEN
        round.save()
        record(round, user, "Opened the round.")


def close_round(round: Round, user: User) -> None:
    with changing(round, Round.State.OPEN):
        _require_files_read(round)
        _draw_codes(round)
        round.state, round.closed_at = Round.State.CLOSED, timezone.now()
        round.save()
        record(round, user, f"Closed the round{'' if round.is_overdue else ' early'}.")


def _require_files_read(round: Round) -> None:
    if any(file.is_waiting for file in round.files.select_related("job").defer("content")):
        raise Refusal("files_waiting", "A file is still being read. Try again in a moment.")


def _draw_codes(round: Round) -> None:
    """At random, and never one that the consortium has used."""
    everyone = Participant.objects.filter(round__consortium=round.consortium_id)
    used = set(everyone.values_list("code", flat=True))
    participants = list(round.participants.all())
    most = max(999, len(used) + len(participants))
    for participant in participants:
        while not participant.code or participant.code in used:
            participant.code = f"{secrets.choice(CODE_LETTERS)}{secrets.randbelow(most):03}"
        used.add(participant.code)
    Participant.objects.bulk_update(participants, ["code"])


def set_exclusion(
    round: Round, user: User, item_id: int, code: str, is_excluded: bool, reason: str
) -> None:
    """An excluded result leaves the precision and the consensus. It is still scored."""
    with changing(round, Round.State.CLOSED):
        results = RoundResult.objects.filter(item__round=round, is_current=True)
        result = results.filter(item=item_id, participant__code=code).first()
        if result is None:
            raise Refusal("no_such_result", "That laboratory has no result for that sample.")
        if not (reason := reason.strip()):
            raise ValidationError({"reason": "Say why. The reason stays on record."})
        if bool(result.excluded_because) == is_excluded:
            now = "excluded" if is_excluded else "counted"
            raise Refusal("no_change", f"That result of {code} is already {now}.")
        result.excluded_because = reason if is_excluded else ""
        result.save()
        verb = "Excluded" if is_excluded else "Reinstated"
        record(round, user, f"{verb} {code} for {result.item}. Reason: {reason}")
