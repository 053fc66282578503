"""Choosing or importing results, their preview, and withdrawing them."""

from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from roadqa.interlab import contributing
from roadqa.interlab.access import ConsortiumRequest, Seat, consortium_page
from roadqa.interlab.models import Contribution, Provenance, Record
from roadqa.interlab.pages.forms import ImportForm, SharingForm
from roadqa.interlab.withdrawing import withdraw, withdraw_changed
from roadqa.projects.models import Role
from roadqa.ui.feedback import announced, refusals_on

PAGE_ROWS = 50


@consortium_page()
def contributions(request: ConsortiumRequest, seat: Seat) -> HttpResponse:
    withdraw_changed(seat.consortium)
    own = contributing.own_contributions(seat).defer("chosen", "faults")
    page = Paginator(own, PAGE_ROWS).get_page(request.GET.get("page"))
    changed = Provenance.objects.filter(
        record__contribution__in=own, record__withdrawn=Record.Withdrawn.CHANGED
    )
    counts = dict(changed.values_list("record__contribution").annotate(Count("pk")))
    rows = [(each, contributing.state_of(each), counts.get(each.pk)) for each in page]
    context = {"page": page, "rows": rows, "can_share": bool(seat.projects(Role.MANAGER))}
    return render(request, "interlab/contributions.html", context)


@consortium_page(write="member")
def choose(request: ConsortiumRequest, seat: Seat) -> HttpResponse:
    form, ticked = SharingForm(seat, request.POST or None), request.POST.getlist("results")
    if form.is_valid():
        with refusals_on(form):
            made = contributing.preview_results(seat, ticked, **form.cleaned_data)
            return redirect("pool-contribution", seat.consortium.pk, made.uid)
    newest = list(reversed(contributing.results_on_offer(seat).items()))
    page = Paginator(newest, contributing.MOST_CHOSEN).get_page(request.GET.get("page"))
    offers = [contributing.described_offer(*each) for each in page]
    context = {"form": form, "page": page, "offers": offers, "ticked": set(ticked)}
    return render(request, "interlab/choose.html", context)


@consortium_page(write="member")
def import_file(request: ConsortiumRequest, seat: Seat) -> HttpResponse:
    form = ImportForm(seat, request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusals_on(form):
            made = contributing.preview_sent(seat, **form.cleaned_data)
            return redirect("pool-contribution", seat.consortium.pk, made.uid)
    context = {"form": form, "project": next(iter(contributing.open_projects(seat)), None)}
    return render(request, "interlab/import.html", context)


@consortium_page(write="member")
def contribution(request: ConsortiumRequest, seat: Seat, uid: UUID) -> HttpResponse:
    own = get_object_or_404(contributing.own_contributions(seat), uid=uid)
    if request.method == "POST":
        return _act(request, seat, own)
    records: Any = contributing.Preview(own)
    changed = Provenance.objects.filter(
        record__contribution=own,
        record__withdrawn=Record.Withdrawn.CHANGED,
        test__project__in=seat.projects(),
    )
    context = {
        "contribution": own,
        "state": contributing.state_of(own),
        "shown_as": seat.member.shown_as(own.is_named),
        "page": Paginator(records, PAGE_ROWS).get_page(request.GET.get("page")),
        "changed": changed.select_related("test"),
    }
    return render(request, "interlab/contribution.html", context)


def _act(request: ConsortiumRequest, seat: Seat, own: Contribution) -> HttpResponse:
    match request.POST.get("action"):
        case "share":
            with announced(request, "Shared. You can withdraw any of it here."):
                contributing.share(seat, own)
        case "discard":
            with announced(request, "The preview is discarded. Nothing was shared."):
                contributing.discard(own)
            return redirect("pool-contributions", seat.consortium.pk)
        case "withdraw-all" | "withdraw" as action:
            with announced(request, "Withdrawn."):
                withdraw(own, request.POST.getlist("records") if action == "withdraw" else None)
    return redirect("pool-contribution", seat.consortium.pk, own.uid)
