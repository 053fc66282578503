"""The list of rounds, a round's own page, and what the coordinator does there."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from roadqa.interlab.access import ConsortiumRequest, Seat, consortium_page
from roadqa.interlab.models import Participant, Round, RoundResult
from roadqa.interlab.rounds import comparisons, files, links, running
from roadqa.interlab.rounds.finding import find_guest, find_round, rounds_seen_from
from roadqa.interlab.rounds.pages.forms import GuestForm, SheetForm
from roadqa.interlab.rounds.pages.planning import coordinator_page, to_round
from roadqa.interlab.rounds.roster import roster_of
from roadqa.interlab.rounds.sending import participant_of, standing
from roadqa.ui.feedback import announced, refusals_on


@consortium_page()
def rounds(request: ConsortiumRequest, seat: Seat) -> HttpResponse:
    ours = RoundResult.objects.filter(
        item__round=OuterRef("pk"), participant__organisation=seat.organisation, is_current=True
    )
    listed = rounds_seen_from(seat).annotate(has_sent=Exists(ours))
    page = Paginator(listed.order_by("-pk"), 50).get_page(request.GET.get("page"))
    return render(request, "rounds/list.html", {"page": page})


@consortium_page()
def round_page(request: ConsortiumRequest, seat: Seat, round_id: int) -> HttpResponse:
    return _shown(request, find_round(seat, round_id))


def _shown(request: ConsortiumRequest, round: Round, **more: Any) -> HttpResponse:
    seat, items = request.seat, list(round.items.all())
    context = {
        "round": round,
        "samples": [(item, None) for item in items if not item.is_photo],
        "photos": [item for item in items if item.is_photo],
        "asked": sum(not item.photos_only for item in items),
        "sent": standing(participant_of(round, seat.organisation.pk)).count(),
    }
    if seat.can_coordinate:
        context["samples"] = [(it, comparisons.homogeneity(it)) for it in items if not it.is_photo]
        context |= _for_the_coordinator(seat, round)
    return render(request, "rounds/round.html", context | more)


def _for_the_coordinator(seat: Seat, round: Round) -> dict[str, Any]:
    roster, sent = roster_of(round), files.files_sent_by(round, seat.user)
    guests = Participant.objects.filter(round__consortium=seat.consortium).exclude(guest_key="")
    return {
        "roster": roster,
        "answered": sum(line.has_sent for line in roster),
        "files": sent,
        "is_reading": any(file.is_waiting for file in sent),
        "acts": round.acts.select_related("made_by"),
        "earlier_guests": sorted(set(guests.values_list("guest_name", flat=True))),
        "guest_form": GuestForm(),
        "sheet_form": SheetForm([(line.id, line.name) for line in roster]),
    }


@coordinator_page
@require_POST
def open_round(request: ConsortiumRequest, seat: Seat, round_id: int) -> HttpResponse:
    round = find_round(seat, round_id)
    with announced(request, "The round is open. Every member can now send results."):
        running.open_round(round, seat.user)
    return to_round(round)


@coordinator_page
@require_POST
def close_round(request: ConsortiumRequest, seat: Seat, round_id: int) -> HttpResponse:
    round = find_round(seat, round_id)
    with announced(request, "The round is closed, and its reports are ready."):
        running.close_round(round, seat.user)
    return to_round(round)


@coordinator_page
@require_POST
@never_cache
def invite(request: ConsortiumRequest, seat: Seat, round_id: int) -> HttpResponse:
    round, form = find_round(seat, round_id), GuestForm(request.POST)
    if form.is_valid():
        with refusals_on(form):
            guest, link = links.invite_guest(round, seat.user, form.cleaned_data["name"])
            return _shown(request, round, guest=guest, link=link)
    return _shown(request, round, guest_form=form)


@coordinator_page
@require_POST
@never_cache
def change_link(
    request: ConsortiumRequest, seat: Seat, round_id: int, guest_id: int
) -> HttpResponse:
    guest = find_guest(seat, round_id, guest_id)
    if "renew" in request.POST:
        return _shown(request, guest.round, guest=guest, link=links.issue_link(guest, seat.user))
    with announced(request, f"The link of {guest} no longer works. Its results are kept."):
        links.revoke_link(guest, seat.user)
    return to_round(guest.round)


@coordinator_page
@require_POST
def import_sheet(request: ConsortiumRequest, seat: Seat, round_id: int) -> HttpResponse:
    round = find_round(seat, round_id)
    choices = [(line.id, line.name) for line in roster_of(round)]
    form = SheetForm(choices, request.POST, request.FILES)
    if form.is_valid():
        with refusals_on(form):
            data = form.cleaned_data
            files.import_sheet(seat, round, data["laboratory"], data["file"])
            return to_round(round)
    return _shown(request, round, sheet_form=form)
