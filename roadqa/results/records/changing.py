"""Pages that edit, move, retract and reinstate tests."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from roadqa.projects.access import ProjectRequest, technicians_page
from roadqa.projects.models import Project
from roadqa.results.editing import edit_tests, move_tests, reinstate_tests, retract_tests
from roadqa.results.models import Test
from roadqa.results.records.evidence import detailed
from roadqa.results.records.facts import stretch_label
from roadqa.results.records.forms import UNCHANGED, EditForm, RetractForm, SharedDetailsForm
from roadqa.results.records.listing import Sieve
from roadqa.results.records.moving import move_test
from roadqa.results.records.place_forms import PointForm, RoadForm, RunForm
from roadqa.ui.feedback import announced, refusals_on

MOVE_FORMS: dict[str, Any] = {
    Test.Shape.POINT: PointForm,
    Test.Shape.RUN: RunForm,
    Test.Shape.SECTIONS: RoadForm,
}
NAMES_SHOWN = 8


def way_back(request: ProjectRequest, test: Test | None = None) -> str:
    """The page that sent the person here, if it is one of ours."""
    given, project_id = request.GET.get("next", ""), request.access.project.pk
    if given.startswith("/") and url_has_allowed_host_and_scheme(given, None):
        return given
    return (
        reverse("test", args=[project_id, test.pk]) if test else reverse("tests", args=[project_id])
    )


@technicians_page
def edit(request: ProjectRequest, project: Project, test_id: int) -> HttpResponse:
    test = get_object_or_404(project.tests, pk=test_id)
    form, back = EditForm(request.POST or None, project, test), way_back(request, test)
    if form.is_valid():
        edit_tests(project, [test], request.user, **form.edits())
        return _done(request, "The details are saved.", back)
    return render(request, "records/edit.html", {"test": test, "form": form, "back": back})


@technicians_page
def move(request: ProjectRequest, project: Project, test_id: int) -> HttpResponse:
    test = get_object_or_404(detailed(project), pk=test_id)
    form = MOVE_FORMS[test.shape](request.POST or None, project, test)
    back = way_back(request, test)
    if form.is_valid():
        with refusals_on(form):
            move_test(project, test, request.user, form.move())
            return _moved(request, detailed(project).get(pk=test_id), back)
    context = {"test": test, "place": form, "back": back, "stretch": stretch_label(test)}
    return render(request, "records/move.html", context)


def _moved(request: ProjectRequest, test: Test, back: str) -> HttpResponse:
    if test.place_note and (test.source or test.site):
        messages.warning(request, f"{test} is saved, but check its place. {test.place_note}")
        return redirect(back)
    outcome = "is placed" if test.source or test.site else "now has no position"
    return _done(request, f"{test} {outcome}. {stretch_label(test)}".strip(), back)


@technicians_page
def retract(request: ProjectRequest, project: Project, test_id: int | None = None) -> HttpResponse:
    test = None if test_id is None else get_object_or_404(project.tests, pk=test_id)
    tests = [test] if test else selected_tests(request, project)
    form, back = RetractForm(request.POST or None), way_back(request, test)
    if form.is_valid():
        retract_tests(project, tests, request.user, form.cleaned_data["reason"])
        return _done(request, f"Retracted {_named(tests)}.", back)
    return render(request, "records/retract.html", _about(tests, back) | {"form": form})


@technicians_page
@require_POST
def reinstate(request: ProjectRequest, project: Project, test_id: int) -> HttpResponse:
    test = get_object_or_404(project.tests, pk=test_id)
    with announced(request, f"{test} counts again."):
        reinstate_tests(project, [test], request.user)
    return redirect(way_back(request, test))


@technicians_page
def edit_many(request: ProjectRequest, project: Project) -> HttpResponse:
    tests, back, typed = selected_tests(request, project), way_back(request), request.POST or None
    details, road = SharedDetailsForm(typed, project), RoadForm(typed, project, blank=UNCHANGED)
    if details.is_valid() and road.is_valid():
        where = {name: value for name, value in road.move().items() if value}
        with refusals_on(road), transaction.atomic():
            edit_tests(project, tests, request.user, **details.edits())
            move_tests(project, tests if where else [], request.user, **where)
            return _done(request, f"Saved {_named(tests)}.", back)
    context = _about(tests, back) | {"details": details, "road": road}
    return render(request, "records/edit_many.html", context)


def selected_tests(request: ProjectRequest, project: Project) -> list[Test]:
    """The ticked `id`s, or `all` that the filter finds, up to the newest that the list showed."""
    sieve, tests = Sieve(request.GET, project.tests.only("name", "project")), []
    try:
        if "all" not in request.GET:
            tests = list(sieve.queryset.filter(pk__in=map(_an_id, request.GET.getlist("id"))))
        elif sieve.is_valid():
            tests = list(sieve.qs.filter(pk__lte=_an_id(request.GET["all"])))
    except ValueError as error:
        raise Http404 from error
    if not tests and request.method == "POST":
        raise Http404
    return tests


def _an_id(text: str) -> int:
    return int(text[:18])


def _about(tests: list[Test], back: str) -> dict[str, Any]:
    more = max(len(tests) - NAMES_SHOWN, 0)
    return {"tests": tests[:NAMES_SHOWN], "more": more, "named": _named(tests), "back": back}


def _named(tests: list[Test]) -> str:
    return str(tests[0]) if len(tests) == 1 else f"{len(tests):,} test{pluralize(tests)}"


def _done(request: ProjectRequest, message: str, back: str) -> HttpResponse:
    messages.success(request, message)
    return redirect(back)
