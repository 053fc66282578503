"""A laboratory's results on their way in. No error here says anything of what is stored."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from roadqa.accounts.models import User
from roadqa.interlab.models import Participant, Round, RoundItem, RoundResult
from roadqa.interlab.models.rounds import LARGEST, SMALLEST
from roadqa.interlab.round_trays import are_pooled_by_name
from roadqa.interlab.rounds.own_tests import own_tests
from roadqa.interlab.rounds.running import changing
from roadqa.interlab.rounds.values import check_value
from workers.contract import Basis
from workers.refusals import Refusal

Source = RoundResult.Source


@dataclass(frozen=True)
class Entry:
    """Values or tests, for one item."""

    item: int
    values: Sequence[float] = ()
    tests: Sequence[int] = ()
    uncertainty: float | None = None


def asked_items(round: Round) -> list[RoundItem]:
    """Those that take a result, with the photos last."""
    return sorted(round.items.filter(photos_only=False), key=lambda item: item.is_photo)


def participant_of(round: Round, organisation_id: int) -> Participant:
    """Unsaved until it first sends something."""
    found = round.participants.filter(organisation=organisation_id).first()
    return found or Participant(round=round, organisation_id=organisation_id)


def standing(participant: Participant) -> QuerySet[RoundResult]:
    return RoundResult.objects.filter(participant=participant.pk or 0, is_current=True)


def sent_by_itself(participant: Participant) -> QuerySet[RoundResult]:
    return standing(participant).exclude(source=Source.SHEET)


def enrolled(participant: Participant) -> Participant:
    if participant.pk:
        return participant
    return participant.round.participants.get_or_create(organisation=participant.organisation)[0]


def send_results(
    participant: Participant, user: User | None, entries: Sequence[Entry], source: str
) -> list[RoundResult]:
    """Replaces the results of these items, and keeps those of the rest."""
    round = participant.round
    with changing(round, Round.State.OPEN):
        if source == Source.SHEET:
            require_none_of_its_own(participant)
        else:
            _require_in_time(round)
        if not entries:
            raise Refusal("no_results", "Give at least one result.")
        participant, items = enrolled(participant), {it.pk: it for it in asked_items(round)}
        results = [_result(participant, user, _take(items, it.item), it, source) for it in entries]
        standing(participant).filter(item__in=[it.item for it in entries]).update(is_current=False)
        RoundResult.objects.bulk_create(results)
        _require_tests_used_once(participant)
        _require_unmixed(participant)
    return results


def withdraw_results(participant: Participant) -> None:
    with changing(participant.round, Round.State.OPEN):
        _require_in_time(participant.round)
        standing(participant).update(is_current=False)


def require_none_of_its_own(participant: Participant) -> None:
    if sent_by_itself(participant).exists():
        raise Refusal(
            "already_sent",
            f"{participant} has sent its own results, and a sheet cannot replace them. "
            "Ask it to correct them itself.",
        )


def _require_in_time(round: Round) -> None:
    if round.is_overdue:
        raise Refusal("overdue", f"The deadline was {round.due}. Ask the coordinator to move it.")


def _take(items: dict[int, RoundItem], item_id: int) -> RoundItem:
    if item_id not in items:
        raise Refusal("no_such_item", f"Item {item_id} is not in this round, or is given twice.")
    return items.pop(item_id)


def _result(
    participant: Participant, user: User | None, item: RoundItem, entry: Entry, source: str
) -> RoundResult:
    if bool(entry.values) == bool(entry.tests):
        raise Refusal("values_or_tests", f"{item}: give values or choose tests, one or the other.")
    if len(entry.values or entry.tests) > item.replicates:
        raise Refusal("too_many_values", f"{item}: the round takes at most {item.replicates}.")
    if entry.uncertainty is not None and not SMALLEST <= entry.uncertainty <= LARGEST:
        raise Refusal("bad_uncertainty", f"{item}: the uncertainty must be above 0, or blank.")
    result = RoundResult(participant=participant, item=item, sent_by=user, source=source)
    result.values, result.uncertainty = list(entry.values), entry.uncertainty
    if entry.tests:
        _fill_from_tests(result, entry.tests)
    for number, value in enumerate(result.values, 1):
        check_value(item, value, f"{item}, result {number}")
    return result


def _fill_from_tests(result: RoundResult, ids: Sequence[int]) -> None:
    user, organisation_id = result.sent_by, result.participant.organisation_id
    tests = own_tests(user, organisation_id, result.item, ids) if user and organisation_id else []
    if len(tests) != len(ids):
        raise Refusal(
            "unfit_test",
            f"{result.item}: choose your own laboratory's current tests of this quantity, "
            "procedure and reading time, each once. One that is indicative, sent back or awaiting "
            "approval cannot be sent.",
        )
    if are_pooled_by_name(ids):
        raise Refusal(
            "pooled_by_name",
            f"{result.item}: you have pooled these trays, or others of the same sample, under your "
            "name, so their values would tell whose code it is. Test the round's sample afresh, "
            "with its own sample reference.",
        )
    tests.reverse()
    # As they were shown. Further digits would tell the coordinator that a member sent them.
    result.values = [round(test.value, result.item.decimals) for test in tests]
    result.test_ids = [test.id for test in tests]
    result.source = Source.TESTS
    if any(test.basis == Basis.VALIDATED.value for test in tests):
        result.basis = Basis.VALIDATED.value


def _require_unmixed(participant: Participant) -> None:
    """The coordinator knows what it imported, and could find the laboratory's code by it."""
    sources = set(standing(participant).values_list("source", flat=True))
    if Source.SHEET in sources and len(sources) > 1:
        raise Refusal(
            "imported_results",
            "The coordinator imported a sheet for you. Replace all of its results at once: "
            "beside your own, they would give your code away.",
        )


def _require_tests_used_once(participant: Participant) -> None:
    rows = standing(participant).values_list("item__quantity", "test_ids")
    uses = [(quantity, test) for quantity, tests in rows for test in tests]
    if len(uses) != len(set(uses)):
        raise Refusal("test_used_twice", "One test cannot stand for two samples. Choose another.")
