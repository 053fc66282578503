"""Starting, joining and leaving a consortium, and its members."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from roadqa.interlab import membership
from roadqa.interlab.access import ConsortiumRequest, Seat, consortium_page
from roadqa.interlab.models import Consortium, Member
from roadqa.interlab.pages.forms import AboutForm, FoundingForm, LaboratoryForm
from roadqa.interlab.withdrawing import left_behind, withdraw_left_behind
from roadqa.ui.feedback import announced, refusals_on
from workers.coating.pooling.entries import tidy


def consortia(request: ConsortiumRequest) -> HttpResponse:
    form = FoundingForm(request.user, request.POST or None)
    if form.is_valid():
        given = form.cleaned_data
        member = membership.found_consortium(request.user, given.pop("laboratory"), **given)
        return redirect("consortium-members", member.consortium_id)
    former = left_behind(request.user).values("member__consortium")
    context = {
        "seats": Member.objects.of(request.user).select_related("consortium", "organisation"),
        "former": Consortium.objects.filter(pk__in=former),
        "form": form,
    }
    return render(request, "interlab/consortia.html", context)


def join(request: ConsortiumRequest, secret: str) -> HttpResponse:
    link, form = membership.link_with(secret), LaboratoryForm(request.user, request.POST or None)
    if link and form.is_valid():
        with refusals_on(form):
            member = membership.join(request.user, form.cleaned_data["laboratory"], link)
            return redirect("pool-contributions", member.consortium_id)
    context = {"link": link, "form": form}
    return render(request, "interlab/join.html", context, status=200 if link else 404)


@require_POST
def withdraw_former(request: ConsortiumRequest, consortium_id: int) -> HttpResponse:
    with announced(request, "Your laboratory's records are withdrawn."):
        withdraw_left_behind(request.user, consortium_id)
    return redirect("consortia")


@consortium_page()
def members(request: ConsortiumRequest, seat: Seat) -> HttpResponse:
    form = AboutForm(request.POST or None, initial=vars(seat.consortium))
    if form.is_valid():
        with announced(request, "Saved."):
            membership.describe_consortium(seat, **form.cleaned_data)
        return redirect("consortium-members", seat.consortium.pk)
    return _members_page(request, seat, form=form)


@consortium_page("coordinator")
@require_POST
def make_link(request: ConsortiumRequest, seat: Seat) -> HttpResponse:
    address = ""
    with announced(request, "Copy the link now: it is shown only once."):
        _, secret = membership.make_link(seat, tidy(request.POST.get("made_for", ""))[:150])
        address = membership.link_address(secret)
    form = AboutForm(initial=vars(seat.consortium))
    return _members_page(request, seat, form=form, address=address)


def _members_page(request: ConsortiumRequest, seat: Seat, **more: Any) -> HttpResponse:
    context = {
        "members": membership.members_seen_from(seat),
        "count": seat.consortium.members.active().count(),
        "links": membership.open_links(seat.consortium) if seat.can_coordinate else [],
    }
    return render(request, "interlab/members.html", context | more)


@consortium_page("coordinator")
@require_POST
def revoke_link(request: ConsortiumRequest, seat: Seat, link_id: int) -> HttpResponse:
    get_object_or_404(seat.consortium.links, pk=link_id).delete()
    return redirect("consortium-members", seat.consortium.pk)


@consortium_page("coordinator")
@require_POST
def set_coordinator(request: ConsortiumRequest, seat: Seat, member_id: int) -> HttpResponse:
    member = get_object_or_404(membership.members_seen_from(seat), pk=member_id)
    with announced(request, "Saved."):
        membership.set_coordinator(seat, member, request.POST.get("is_coordinator") == "yes")
    return redirect("consortium-members", seat.consortium.pk)


@consortium_page("owner", "owner")
@require_POST
def remove(request: ConsortiumRequest, seat: Seat, member_id: int) -> HttpResponse:
    member = get_object_or_404(membership.members_seen_from(seat), pk=member_id)
    with announced(request, f"{member} is no longer in {seat.consortium}."):
        membership.end_membership(seat, member)
        if member == seat.member:
            return redirect("consortia")
    return redirect("consortium-members", seat.consortium.pk)
