"""Pages on which the coordinator drafts a round."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from roadqa.coating.procedures import PROCEDURES
from roadqa.interlab.access import ConsortiumRequest, Seat, consortium_page
from roadqa.interlab.models import Round
from roadqa.interlab.rounds import comparisons, files, planning, running
from roadqa.interlab.rounds.finding import find_item, find_round
from roadqa.interlab.rounds.pages.forms import HomogeneityForm, ItemForm, RoundForm
from roadqa.ui.feedback import announced, refusals_on
from roadqa.ui.forms import posted

coordinator_page = consortium_page(read="coordinator")


def to_round(round: Round) -> HttpResponse:
    return redirect("round", round.consortium_id, round.pk)


@coordinator_page
def describe(request: ConsortiumRequest, seat: Seat, round_id: int | None = None) -> HttpResponse:
    round = None if round_id is None else find_round(seat, round_id)
    form = RoundForm(posted(request), round)
    if form.is_valid():
        with refusals_on(form):
            if round is None:
                return to_round(running.draft_round(seat.consortium, form.cleaned_data))
            running.change_round(round, seat.user, form.cleaned_data)
            return to_round(round)
    return render(request, "rounds/describe.html", {"form": form, "round": round})


@coordinator_page
@require_POST
def delete(request: ConsortiumRequest, seat: Seat, round_id: int) -> HttpResponse:
    with announced(request, "The draft was deleted."):
        running.delete_draft(find_round(seat, round_id))
    return redirect("rounds", seat.consortium.pk)


@coordinator_page
def edit_item(
    request: ConsortiumRequest, seat: Seat, round_id: int, item_id: int | None = None
) -> HttpResponse:
    item = None if item_id is None else find_item(seat, round_id, item_id)
    round = item.round if item else find_round(seat, round_id)
    form = ItemForm(posted(request), item or round.items.filter(photo_of=None).last(), not item)
    if form.is_valid():
        with refusals_on(form):
            planning.save_item(round, form.cleaned_data, item)
            return to_round(round)
    procedures = [each.label for key, each in PROCEDURES.items() if key != "other"]
    context = {"form": form, "round": round, "item": item, "procedures": procedures}
    return render(request, "rounds/item.html", context)


@coordinator_page
@require_POST
def remove_item(
    request: ConsortiumRequest, seat: Seat, round_id: int, item_id: int
) -> HttpResponse:
    item = find_item(seat, round_id, item_id)
    with announced(request, f"{item.sample} was removed."):
        planning.remove_item(item)
    return to_round(item.round)


@coordinator_page
@require_POST
def add_photos(request: ConsortiumRequest, seat: Seat, round_id: int) -> HttpResponse:
    chosen = request.POST.get("item", "")
    if not chosen.isdecimal():
        return to_round(find_round(seat, round_id))
    item = find_item(seat, round_id, int(chosen[:18]))
    with announced(request, "The photos have arrived."):
        files.add_photos(seat, item, request.FILES.getlist("photos"))
    return to_round(item.round)


@coordinator_page
def homogeneity(
    request: ConsortiumRequest, seat: Seat, round_id: int, item_id: int
) -> HttpResponse:
    item = find_item(seat, round_id, item_id)
    typed = "\n".join(f"{first}  {second}" for first, second in item.homogeneity)
    form = HomogeneityForm(posted(request), initial={"results": typed})
    if form.is_valid():
        with refusals_on(form):
            planning.set_homogeneity(item, seat.user, form.pairs())
            return redirect(request.path)
    check = comparisons.homogeneity_now(item)
    context = {"form": form, "round": item.round, "item": item, "check": check}
    return render(request, "rounds/homogeneity.html", context)
