"""Who takes part, for the coordinator: whether each has sent anything, and never what."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef

from roadqa.interlab.models import Participant, Round, RoundResult
from roadqa.interlab.rounds.sending import participant_of
from workers.refusals import Refusal


@dataclass(frozen=True)
class Line:
    # Such as "member-4" or "guest-17".
    id: str
    name: str
    has_sent: bool
    is_imported: bool
    guest_id: int | None = None
    has_link: bool = False


def roster_of(round: Round) -> list[Line]:
    results = RoundResult.objects.filter(participant=OuterRef("pk"), is_current=True)
    sheets = results.filter(source=RoundResult.Source.SHEET)
    found = list(round.participants.annotate(sent=Exists(results), imported=Exists(sheets)))
    states = {each.organisation_id: (each.sent, each.imported) for each in found}
    members = [
        Line(f"member-{it.organisation_id}", str(it), *states.get(it.organisation_id, (False,) * 2))
        for it in round.consortium.members.active().select_related("organisation")
    ]
    guests = [
        Line(f"guest-{it.pk}", it.guest_name, it.sent, it.imported, it.pk, bool(it.link_digest))
        for it in found
        if it.guest_key
    ]
    return sorted(members + guests, key=lambda line: line.name.casefold())


def participant_for(round: Round, line_id: str) -> Participant:
    line = next((line for line in roster_of(round) if line.id == line_id), None)
    if line is None:
        raise Refusal("no_such_laboratory", "Choose one of this round's laboratories.")
    if line.guest_id:
        return round.participants.get(pk=line.guest_id)
    return participant_of(round, int(line.id.removeprefix("member-")))
