from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from roadqa.acceptance.lots.standing import lots_of
from roadqa.acceptance.models import Disposition, NonConformance
from roadqa.acceptance.nonconformances import acts, repeats
from roadqa.accounts.models import User
from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.models import Project, Role
from roadqa.results.models import Test
from roadqa.results.records.figures import figures_of
from roadqa.results.registry import quantities_of
from roadqa.results.review.pages import TestChoice
from roadqa.ui.feedback import refusals_on
from workers.refusals import Refusal

PAGE_SIZE = 50


def _words(label: str) -> forms.CharField:
    return forms.CharField(label=label, max_length=2000, widget=forms.Textarea({"rows": 3}))


class CommentForm(forms.Form):
    text = _words("Comment")


class OwnerForm(forms.Form):
    owner = forms.ModelChoiceField(User.objects.none(), empty_label="Nobody")


class RetestForm(forms.Form):
    first = TestChoice(Test.objects.none(), label="First result", empty_label="Choose…")
    retest = TestChoice(Test.objects.none(), empty_label="Choose…")


class LikelyForm(forms.Form):
    retests = forms.ModelMultipleChoiceField(
        Test.objects.none(), error_messages={"required": "Tick the tests that are retests."}
    )


class CloseForm(forms.Form):
    disposition = forms.ChoiceField(choices=[("", "Choose…"), *Disposition.choices])
    reasons = _words("Reasons")


class ReopenForm(forms.Form):
    reasons = _words("Why it is reopened")


ACTS: dict[str, tuple[type[forms.Form], Any]] = {
    "comment": (CommentForm, acts.comment),
    "assign": (OwnerForm, acts.assign),
    "retest": (RetestForm, acts.link_retest),
    "likely": (LikelyForm, repeats.link_likely),
    "close": (CloseForm, acts.close),
    "reopen": (ReopenForm, acts.reopen),
}


@project_page()
def listing(request: ProjectRequest, project: Project) -> HttpResponse:
    cases = project.nonconformances.select_related("lot", "owner")
    open_first = cases.order_by(F("closed_at").desc(nulls_first=True), "-number")
    page = Paginator(open_first, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "nonconformances/list.html", {"project": project, "page": page})


@project_page()
@require_POST
def opening(request: ProjectRequest, project: Project, lot_id: int) -> HttpResponse:
    lot = get_object_or_404(project.lots, pk=lot_id)
    try:
        return redirect(acts.open_for(request.access, lot))
    except Refusal as refusal:
        messages.error(request, refusal.message)
        return redirect(lot)


@project_page(write=Role.TECHNICIAN)
def detail(request: ProjectRequest, project: Project, case_id: int) -> HttpResponse:
    case = get_object_or_404(project.nonconformances, pk=case_id)
    act = request.POST.get("act", "")
    shown = _forms(case, act, request.POST)
    if act in ACTS and shown[act].is_valid():
        with refusals_on(shown[act]):
            ACTS[act][1](request.access, case, **shown[act].cleaned_data)
            return redirect(case)
    context = {
        "project": project,
        "case": case,
        "lot": lots_of([project]).get(pk=case.lot_id),
        "forms": shown,
        "refused": shown[act].non_field_errors() if act in ACTS else (),
        "photos": case.photos.select_related("upload", "job"),
        "retests": _retests(case),
        "likely": _likely(case) if case.is_open and request.access.can_record else [],
    }
    return render(request, "nonconformances/detail.html", context)


def _forms(case: NonConformance, act: str, typed: Any) -> dict[str, Any]:
    shown: dict[str, Any] = {
        name: kind(
            typed if name == act else None, auto_id=f"{name}_%s", initial={"owner": case.owner}
        )
        for name, (kind, _) in ACTS.items()
    }
    shown["assign"].fields["owner"].queryset = acts.possible_owners(case.project)
    tests = acts.tests_in(case.lot).select_related("analysis").prefetch_related("site__project")
    for field in (*shown["retest"].fields.values(), shown["likely"].fields["retests"]):
        field.queryset = tests.order_by("distance_m", "pk")
    return shown


def _retests(case: NonConformance) -> list[list[tuple[Test, Any]]]:
    """Each beside its first result, even if either has since been retracted or moved away."""
    inside = acts.tests_in(case.lot)
    retests = case.project.tests.filter(Q(pk__in=inside) | Q(retest_of__in=inside))
    retests = retests.exclude(retest_of=None).select_related("analysis", "retest_of__analysis")
    return _with_figures(case.project, [(it.retest_of, it) for it in retests.order_by("pk")])


def _likely(case: NonConformance) -> list[list[tuple[Test, Any]]]:
    return _with_figures(case.project, repeats.likely_retests(case.lot))


def _with_figures(project: Project, pairs: list[Any]) -> list[list[tuple[Test, Any]]]:
    quantities = quantities_of(project)
    return [
        [(test, figures_of(project, test.analysis, quantities)[:2]) for test in pair]
        for pair in pairs
    ]
