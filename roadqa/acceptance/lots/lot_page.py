"""One lot: its verdict with the evidence, its decisions, and its random test locations."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from roadqa.acceptance.lots import deciding, draws
from roadqa.acceptance.lots.forms import DecideForm, DrawForm
from roadqa.acceptance.lots.judging import judge
from roadqa.acceptance.lots.showing import plot_of, retracted_in
from roadqa.acceptance.lots.standing import lot_of
from roadqa.acceptance.lots.verdicts import frozen_verdict
from roadqa.acceptance.lots.verifying import verify
from roadqa.acceptance.models import Decision, Lot, Outcome
from roadqa.projects.access import ProjectRequest, project_page, technicians_page
from roadqa.projects.models import Project
from roadqa.ui.feedback import announced, refusals_on

USUAL_LOCATIONS = 5


@project_page()
def lot(request: ProjectRequest, project: Project, lot_id: int) -> HttpResponse:
    found, form = lot_of(project, lot_id), DecideForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            deciding.decide(request.access, found, **form.cleaned_data)
            return redirect(found)
    return _page(request, found, None if "fresh" in request.GET else found.decision, decide=form)


@project_page()
def decision(
    request: ProjectRequest, project: Project, lot_id: int, decision_id: int
) -> HttpResponse:
    found = lot_of(project, lot_id)
    return _page(request, found, get_object_or_404(found.decisions, pk=decision_id))


@technicians_page
@require_POST
def draw(request: ProjectRequest, project: Project, lot_id: int) -> HttpResponse:
    found, form = lot_of(project, lot_id), DrawForm(request.POST)
    if form.is_valid():
        with refusals_on(form):
            draws.draw_locations(request.access, found, **form.cleaned_data)
            return redirect(f"{found.get_absolute_url()}#locations")
    return _page(request, found, found.decision, draw=form)


@technicians_page
@require_POST
def points(request: ProjectRequest, project: Project, lot_id: int, draw_id: int) -> HttpResponse:
    found = get_object_or_404(project.lots, pk=lot_id)
    with announced(request, "They are test points now. Name one on a sheet to place its test."):
        draws.make_points(request.access, get_object_or_404(found.draws, pk=draw_id))
    return redirect(f"{found.get_absolute_url()}#locations")


def _page(request: ProjectRequest, lot: Lot, shown: Decision | None, **forms: Any) -> HttpResponse:
    (fresh,) = judge([lot])
    verdict = frozen_verdict(shown) if shown else fresh
    required = [each.limit.tests_required or 0 for each in fresh.limits]
    context = {
        "project": lot.project,
        "lot": lot,
        "fresh": fresh,
        "verdict": verdict,
        "shown": shown,
        "limits": [(each, plot_of(lot, each)) for each in verdict.limits],
        "can_decide": fresh.outcome != Outcome.NOT_ENOUGH and not deciding.is_decided(fresh),
        "decisions": lot.decisions.select_related("decided_by", "specification").defer("limits"),
        "draws": lot.draws.select_related("drawn_by"),
        "retracted": retracted_in(lot),
        "verifications": verify(lot.project, [lot]),
        "decide": DecideForm(),
        "draw": DrawForm(initial={"count": max(required, default=0) or USUAL_LOCATIONS}),
    }
    return render(request, "lots/lot.html", context | forms)
