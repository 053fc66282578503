"""The page behind a private link: the form while the round is open, and then the report."""

import secrets
from datetime import timedelta
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt

from roadqa.interlab.models import Participant
from roadqa.interlab.rounds import links, seals, sending
from roadqa.interlab.rounds.pages.entry_form import EntryForm
from roadqa.interlab.rounds.reports.own import own_report
from roadqa.interlab.rounds.reports.showing import cards
from roadqa.ui.feedback import refusals_on
from roadqa.ui.forms import posted
from roadqa.web.rates import TooMany

COOKIE = "round_secret"
# The longest that browsers allow. Each visit renews it.
COOKIE_LIFE = timedelta(days=400)


# Another site's form comes without the cookie, and so can do no more than the key alone.
@csrf_exempt
@login_not_required
def link_page(request: HttpRequest) -> HttpResponse:
    kept = request.COOKIES.get(COOKIE, "")
    kept = kept if seals.SECRET.fullmatch(kept) else secrets.token_urlsafe(32)
    try:
        response = render(request, "rounds/link.html", _context(request, kept))
    except Http404 as refusal:
        response = render(request, "rounds/link.html", {"refusal": str(refusal)}, status=404)
    except TooMany as refusal:
        response = render(request, "rounds/link.html", {"refusal": str(refusal)}, status=429)
        response["Retry-After"] = str(refusal.wait)
    if request.method == "GET":
        _keep(request, response, kept)
    return links.kept_private(response)


def _keep(request: HttpRequest, response: HttpResponse, secret: str) -> None:
    response.set_cookie(
        COOKIE,
        secret,
        max_age=COOKIE_LIFE,
        path=request.path,
        secure=request.is_secure(),
        httponly=True,
        samesite="Lax",
    )


def _context(request: HttpRequest, kept: str) -> dict[str, Any]:
    """A secret in the address never seals anything new: the coordinator may have put it there."""
    key = request.GET.get("key", "")
    guest = links.holder_of(key, request.META["REMOTE_ADDR"], request.method == "POST")
    secret = given if seals.is_sealed_with(guest, given := seals.secret_in(key)) else kept
    key = seals.key_with(key, secret)
    context: dict[str, Any] = {"guest": guest, "round": guest.round, "key": key}
    if guest.round.is_closed:
        context |= _report(seals.unsealed(guest, secret))
    if guest.round.is_open or request.method == "POST":
        context |= _entry(request, guest, secret)
    own_link = links.link_with(key) if seals.is_sealed_with(guest, secret) else ""
    return context | {"own_link": own_link, "is_shut_out": seals.is_shut_out(guest, secret)}


def _report(guest: Participant) -> dict[str, Any]:
    if not sending.standing(guest).exists():
        return {}
    return {"cards": cards(own_report(guest))}


def _entry(request: HttpRequest, guest: Participant, secret: str) -> dict[str, Any]:
    items, receipt = sending.asked_items(guest.round), []
    form = EntryForm(posted(request), items, {})
    if form.is_valid():
        with refusals_on(form):
            receipt = seals.send_sealed(guest, secret, form.entries())
            form = EntryForm(None, items, {})
    received = sending.standing(guest).values("item", "sent_at")
    rows = form.rows({each["item"]: each for each in received})
    return {"form": form, "rows": rows, "receipt": receipt}
