"""Pages on which a member sends its results, and the reports."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from roadqa.interlab.access import ConsortiumRequest, Seat, consortium_page
from roadqa.interlab.rounds import running, sending
from roadqa.interlab.rounds.analysis import levels_of
from roadqa.interlab.rounds.finding import closed, find_round
from roadqa.interlab.rounds.own_tests import own_tests
from roadqa.interlab.rounds.pages.entry_form import EntryForm
from roadqa.interlab.rounds.pages.forms import ExclusionForm
from roadqa.interlab.rounds.pages.planning import coordinator_page, to_round
from roadqa.interlab.rounds.reports.own import own_report
from roadqa.interlab.rounds.reports.showing import cards
from roadqa.interlab.rounds.reports.whole import round_report
from roadqa.ui.feedback import announced, refusals_on
from roadqa.ui.forms import posted

member_page = consortium_page(write="member")


@member_page
@never_cache
def enter(request: ConsortiumRequest, seat: Seat, round_id: int) -> HttpResponse:
    round = find_round(seat, round_id)
    participant = sending.participant_of(round, seat.organisation.pk)
    items = sending.asked_items(round)
    alike = {(item.quantity, item.kind): item for item in items}
    offered = {key: own_tests(seat.user, seat.organisation.pk, it) for key, it in alike.items()}
    form = EntryForm(posted(request), items, {it.pk: offered[it.quantity, it.kind] for it in items})
    if form.is_valid():
        with refusals_on(form):
            sending.send_results(participant, seat.user, form.entries(), sending.Source.TYPED)
            messages.success(
                request, "Your results are in. You can change them until the deadline."
            )
            return redirect(request.path)
    standing = {result.item_id: result for result in sending.standing(participant)}
    context = {
        "round": round,
        "form": form,
        "rows": form.rows(standing),
        "has_sent": bool(standing),
    }
    return render(request, "rounds/enter.html", context)


@member_page
@require_POST
def withdraw(request: ConsortiumRequest, seat: Seat, round_id: int) -> HttpResponse:
    round = find_round(seat, round_id)
    with announced(request, "Your results were withdrawn."):
        sending.withdraw_results(sending.participant_of(round, seat.organisation.pk))
    return to_round(round)


@member_page
@never_cache
def private_report(request: ConsortiumRequest, seat: Seat, round_id: int) -> HttpResponse:
    round = closed(find_round(seat, round_id))
    report = own_report(sending.participant_of(round, seat.organisation.pk))
    context = {"round": round, "report": report, "cards": cards(report)}
    return render(request, "rounds/own_report.html", context)


@coordinator_page
def whole_report(request: ConsortiumRequest, seat: Seat, round_id: int) -> HttpResponse:
    round = closed(find_round(seat, round_id))
    levels = levels_of(round)
    codes = sorted({code for level in levels for code in level.results})
    form = ExclusionForm(posted(request), [level.item for level in levels], codes)
    if form.is_valid():
        with refusals_on(form):
            item_id, code, reason = (form.cleaned_data[it] for it in ("item", "code", "reason"))
            is_excluded = "reinstate" not in request.POST
            running.set_exclusion(round, seat.user, item_id, code, is_excluded, reason)
            messages.success(
                request, "It is on record, and every report has been worked out again."
            )
            return redirect(request.path)
    flags = [
        (it.item, code, its) for it in levels for code in it.results if (its := it.flags(code))
    ]
    context = {"round": round, "form": form, "flags": flags, "codes": codes}
    return render(
        request, "rounds/report.html", context | {"cards": cards(round_report(round, levels))}
    )
