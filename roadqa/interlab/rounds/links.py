"""Private links, for laboratories with no account.

The coordinator hands a link out and so has seen it. What is sent through it is therefore sealed
(seals.py). Its key travels in the query, which Django leaves out of its logs.
"""

import secrets
from typing import TypeVar

from django.core.exceptions import ValidationError
from django.http import Http404
from django.http.response import HttpResponseBase
from django.urls import reverse

from roadqa.accounts.mail import public_link
from roadqa.accounts.models import User, digest
from roadqa.interlab.models import Participant, Round
from roadqa.interlab.rounds.running import changing, record
from roadqa.web.rates import Limit, network_of
from workers.refusals import Refusal

Answer = TypeVar("Answer", bound=HttpResponseBase)

MOST_GUESTS = 300
WINDOW_S = 600
# In each window. A page may hold 60 photos.
MOST_READS, MOST_COSTLY, MOST_MISSES = 1000, 40, 30
DEAD = "This link does not work. It may have been replaced: ask the round's coordinator."


def guest_key(name: str) -> str:
    return " ".join(name.casefold().split())


def invite_guest(round: Round, user: User, name: str) -> tuple[Participant, str]:
    with changing(round, Round.State.OPEN):
        if round.participants.filter(guest_key=guest_key(name)).exists():
            raise ValidationError({"name": f"{name} is in this round. Make it a new link instead."})
        if round.participants.count() >= MOST_GUESTS:
            raise Refusal("too_many_guests", f"A round takes {MOST_GUESTS} laboratories.")
        guest = round.participants.create(guest_name=name, guest_key=guest_key(name))
        return guest, issue_link(guest, user)


def issue_link(guest: Participant, user: User) -> str:
    """Any earlier link stops working. Only a digest is kept, so this one is shown once."""
    key = secrets.token_urlsafe(32)
    _set_link(guest, user, digest(key), f"Made a link for {guest}.")
    return link_with(key)


def link_with(key: str) -> str:
    return public_link(f"{reverse('round-link')}?key={key}")


def revoke_link(guest: Participant, user: User) -> None:
    _set_link(guest, user, "", f"Revoked the link of {guest}.")


def _set_link(guest: Participant, user: User, link_digest: str, act: str) -> None:
    if not guest.guest_key:
        raise Refusal("has_account", "A member signs in, and cannot be given a link.")
    with changing(guest.round, Round.State.OPEN, Round.State.CLOSED):
        guest.link_digest = link_digest
        guest.save(update_fields=["link_digest"])
        record(guest.round, user, act, is_named=True)


def holder_of(key: str, address: str, is_costly: bool) -> Participant:
    """Wrong keys are counted apart from right ones, so that guessing locks nobody out."""
    guests = Participant.objects.select_related("round__consortium")
    guest = guests.filter(link_digest=digest(key.partition(".")[0])).first()
    if guest is None:
        Limit("guest-misses", MOST_MISSES, WINDOW_S).count(network_of(address))
        raise Http404(DEAD)
    most = MOST_COSTLY if is_costly else MOST_READS
    Limit(f"guest-{is_costly}", most, WINDOW_S).count(guest.link_digest)
    return guest


def kept_private(response: Answer) -> Answer:
    response["Referrer-Policy"] = "strict-origin"
    response["X-Robots-Tag"] = "noindex"
    response.setdefault("Cache-Control", "private, no-store")
    return response
