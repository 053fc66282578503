"""What a guest sends is sealed with a secret of its own, which the coordinator never sees.

The coordinator hands out the link's key, so that key alone must neither show those results nor add
to them: either would give the guest's code away. The guest's own key is KEY.SECRET.
"""

import re
from collections.abc import Sequence

from django.http import Http404

from roadqa.accounts.models import digest
from roadqa.interlab.models import Participant, Round, RoundResult
from roadqa.interlab.rounds.running import changing, record
from roadqa.interlab.rounds.sending import Entry, Source, send_results, sent_by_itself
from workers.refusals import Refusal

SECRET = re.compile(r"[\w-]{32,100}", re.ASCII)
SEALED = (
    "This report opens only in the browser that sent your results, or with the link that was "
    "shown when they were sent. The coordinator cannot open it, or make a link that does."
)


def secret_in(key: str) -> str:
    return key.partition(".")[2]


def key_with(key: str, secret: str) -> str:
    return f"{key.partition('.')[0]}.{secret}"


def is_sealed_with(guest: Participant, secret: str) -> bool:
    return guest.secret_digest == digest(secret)


def is_shut_out(guest: Participant, secret: str) -> bool:
    """An imported sheet needs no seal, since the coordinator has seen it."""
    return not is_sealed_with(guest, secret) and sent_by_itself(guest).exists()


def unsealed(guest: Participant, secret: str) -> Participant:
    if is_shut_out(guest, secret):
        raise Http404(SEALED)
    return guest


def send_sealed(guest: Participant, secret: str, entries: Sequence[Entry]) -> list[RoundResult]:
    if not SECRET.fullmatch(secret):
        raise Refusal(
            "no_secret",
            "Add a dot and a secret of your own to the key: 32 to 100 random letters and digits. "
            "Keep it, because your report opens only with it.",
        )
    with changing(guest.round, Round.State.OPEN):
        guest.refresh_from_db(fields=["secret_digest"])
        if is_shut_out(guest, secret):
            _require_all_replaced(guest, entries)
            act = f"The results of {guest} were replaced without its own link."
            record(guest.round, None, act, is_named=True)
        sent = send_results(guest, None, entries, Source.LINK)
        guest.secret_digest = digest(secret)
        guest.save(update_fields=["secret_digest"])
    return sent


def _require_all_replaced(guest: Participant, entries: Sequence[Entry]) -> None:
    if sent_by_itself(guest).exclude(item__in=[entry.item for entry in entries]).exists():
        raise Refusal(
            "sealed_results",
            "Nothing was sent. To add to your results, use the link that was shown when they were "
            "sent. Without it, give every sample that has been received again.",
        )
