"""Entering a reading, seeing its result while typing, and correcting it."""

import uuid
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from roadqa.projects.access import ProjectRequest, technicians_page
from roadqa.projects.display import shown
from roadqa.projects.models import Project
from roadqa.results.models import Test
from roadqa.results.purposes import usual_purpose
from roadqa.results.records.changing import way_back
from roadqa.results.records.forms import DetailsForm
from roadqa.results.records.place_forms import PointForm
from roadqa.specimens.typed.forms import ReadingForm
from roadqa.specimens.typed.reducing import reading_of
from roadqa.specimens.typed.saving import correct_reading, enter_reading, typed_tests
from roadqa.specimens.working import pendulum_steps
from roadqa.ui.feedback import refusals_on
from workers.texture.quantities import BPN, BPN20, MTD

# What stays the same from one test to the next. A temperature or a chainage never does.
KEPT_FOR_THE_NEXT = (
    *("units", "sand_patch", "pendulum", "volume_ml", "source", "site", "lane", "wheel_path"),
    *("tested_on", "operator", "instrument", "purpose", "mix", "layer", "laid_on"),
)


@technicians_page
def new_reading(request: ProjectRequest, project: Project) -> HttpResponse:
    typed, initial = request.POST or None, _initial(request)
    form = ReadingForm(typed, project, initial=dict(initial))
    place = PointForm(typed, project, initial=dict(initial))
    details = DetailsForm(typed, project, initial=dict(initial))
    details.fields["name"].required = False
    entry_id = request.POST.get("entry_id") or uuid.uuid4().hex
    if all([form.is_valid(), place.is_valid(), details.is_valid()]):
        # A refusal is shown by the readings if it is about them, and otherwise by the place.
        with refusals_on(form):
            form.reduced().require_sound()
        with refusals_on(place):
            if not form.errors:
                parts = form.reading(), details.cleaned_data, place.move()
                return _saved(request, enter_reading(project, request.user, *parts, entry_id)[0])
    context = {"form": form, "place": place, "details": details, "entry_id": entry_id}
    return render(request, "specimens/reading_new.html", context | {"project": project})


def _initial(request: ProjectRequest) -> dict[str, Any]:
    kept = {name: request.GET[name] for name in KEPT_FOR_THE_NEXT if name in request.GET}
    usual = {"purpose": usual_purpose(request.access.project, request.user)}
    return {"tested_on": timezone.localdate(), "operator": request.user.name, **usual, **kept}


def _saved(request: ProjectRequest, test: Test) -> HttpResponse:
    assert test.analysis is not None
    figures = [" ".join(figure) for figure in _figures(test.project, test.analysis.values)]
    messages.success(request, f"{test} is saved: {', '.join(map(str.strip, figures))}.")
    if test.is_claimed or test.project.needs_approval:
        messages.info(request, "It counts for a lot once a manager approves it.")
    if "another" not in request.POST:
        return redirect("test", test.project_id, test.pk)
    if test.place_note:
        messages.warning(request, test.place_note)
    kept = {name: request.POST.get(name, "") for name in KEPT_FOR_THE_NEXT}
    return redirect(f"{reverse('reading-new', args=[test.project_id])}?{urlencode(kept)}")


@technicians_page
@require_POST
def preview(request: ProjectRequest, project: Project) -> HttpResponse:
    """`test` names the reading being corrected, which may have more boxes than a new one."""
    test_id = request.GET.get("test", "")
    test = typed_tests(project).filter(pk=test_id[:18]).first() if test_id.isdecimal() else None
    stored = reading_of(test.analysis) if test and test.analysis else None
    form = ReadingForm(request.POST, project, stored)
    if not form.is_valid():
        hints = [f"{form[name].label}: {faults[0]}" for name, faults in form.errors.items()]
        return render(request, "specimens/reading_result.html", {"hints": hints})
    reduced, in_units = form.reduced(), Project(units=form.cleaned_data["units"])
    hints = list(reduced.faults.values())
    if "bpn" in reduced.values and "bpn20" not in reduced.values:
        hints.append(pendulum_steps(in_units, reduced.raw, reduced.values, reduced.settings)[-1][1])
    context = {"figures": _figures(in_units, reduced.values), "hints": hints}
    return render(request, "specimens/reading_result.html", context)


def _figures(project: Project, values: dict[str, float]) -> list[tuple[str, str, str]]:
    looks = [(each, shown(project, each)) for each in (MTD, BPN, BPN20) if each.key in values]
    return [
        (each.short_label, look.number(values[each.key]), look.unit if each is MTD else "")
        for each, look in looks
    ]


@technicians_page
def correct(request: ProjectRequest, project: Project, test_id: int) -> HttpResponse:
    test = get_object_or_404(typed_tests(project), pk=test_id)
    assert test.analysis is not None
    form = ReadingForm(request.POST or None, project, reading_of(test.analysis))
    back = way_back(request, test)
    if form.is_valid():
        with refusals_on(form):
            correct_reading(test, request.user, form.reading())
            messages.success(request, "The reading is saved.")
            return redirect(back)
    context = {"project": project, "test": test, "form": form, "back": back}
    return render(request, "specimens/reading_correct.html", context)
