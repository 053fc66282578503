"""The page behind a private link: the form while the round is open, and then the report."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt

from roadqa.interlab.models import Participant
from roadqa.interlab.rounds import links, sending
from roadqa.interlab.rounds.pages.entry_form import EntryForm
from roadqa.interlab.rounds.reports.own import own_report
from roadqa.interlab.rounds.reports.showing import cards
from roadqa.ui.feedback import refusals_on
from roadqa.web.rates import TooMany


# The key is the only credential, and no cookie adds to it, so there is nothing to forge.
@csrf_exempt
@login_not_required
def link_page(request: HttpRequest) -> HttpResponse:
    key, status = request.GET.get("key", ""), 200
    try:
        guest = links.holder_of(key, request.META["REMOTE_ADDR"], request.method == "POST")
        context = {"guest": guest, "round": guest.round, "key": key}
        context |= _report(guest) if guest.round.is_closed else {}
        if guest.round.is_open or request.method == "POST":
            context |= _entry(request, guest)
    except Http404 as refusal:
        context, status = {"refusal": str(refusal)}, 404
    except TooMany as refusal:
        response = render(request, "rounds/link.html", {"refusal": str(refusal)}, status=429)
        response["Retry-After"] = str(refusal.wait)
        return links.kept_private(response)
    return links.kept_private(render(request, "rounds/link.html", context, status=status))


def _report(guest: Participant) -> dict[str, Any]:
    if not sending.standing(guest).exists():
        return {}
    return {"cards": cards(own_report(guest))}


def _entry(request: HttpRequest, guest: Participant) -> dict[str, Any]:
    items, receipt = sending.asked_items(guest.round), []
    form = EntryForm(request.POST if request.method == "POST" else None, items, {})
    if form.is_valid():
        with refusals_on(form):
            receipt = sending.send_results(guest, None, form.entries(), sending.Source.LINK)
            form = EntryForm(None, items, {})
    received = sending.standing(guest).values("item", "sent_at")
    rows = form.rows({each["item"]: each for each in received})
    return {"form": form, "rows": rows, "receipt": receipt}
