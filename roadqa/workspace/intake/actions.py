"""What technicians do to a submission. Each answers with its form again, or says "changed"."""

from contextlib import suppress

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods, require_POST

from roadqa.projects.access import ProjectRequest, technicians_page
from roadqa.projects.models import Project
from roadqa.results.editing import retract_tests
from roadqa.results.submitting import cancel_submission, resubmit, retry_submission
from roadqa.ui.feedback import refusals_on
from roadqa.ui.ticked import ids_in
from roadqa.workspace.intake import questions
from roadqa.workspace.intake.cards import submissions_of
from roadqa.workspace.intake.columns import ColumnsForm
from roadqa.workspace.intake.copies import keep_one_of_each
from roadqa.workspace.intake.gap_form import GapForm
from roadqa.workspace.intake.gaps import gaps_in
from roadqa.workspace.intake.pages import card_or_404
from roadqa.workspace.intake.rerun import RerunForm
from workers.refusals import Refusal

# The others are asked as these are answered.
GAPS_SHOWN = 6


class RetractForm(forms.Form):
    reason = forms.CharField(max_length=2000, error_messages={"required": "Say why."})


def changed() -> HttpResponse:
    return HttpResponse(status=204, headers={"HX-Trigger": '{"intake:changed":{"target":"body"}}'})


@technicians_page
@require_POST
def answer(request: ProjectRequest, project: Project, submission_id: int) -> HttpResponse:
    card = card_or_404(project, submission_id)
    if card.question is None or card.question.key != request.POST.get("question"):
        return changed()
    form = card.question.form(card.quantities, request.POST, auto_id=f"sent-{submission_id}-%s")
    ids = [submission_id, *ids_in(request.POST.get("also", ""))]
    if form.is_valid():
        with refusals_on(form):
            asking = submissions_of(project).filter(pk__in=ids).order_by("pk")
            questions.answer(card.question, form, asking, request.user)
            return changed()
    return render(request, "intake/question.html", {"card": card, "form": form})


@technicians_page
@require_http_methods(["GET", "POST"])
def columns(request: ProjectRequest, project: Project, submission_id: int) -> HttpResponse:
    card = card_or_404(project, submission_id)
    if not card.has_columns:
        raise Http404
    form = ColumnsForm(card.submission, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            resubmit(card.submission, request.user, settings={"mapping": form.mapping})
            return changed()
    return render(request, "intake/columns.html", {"card": card, "form": form})


@technicians_page
@require_POST
def rerun(request: ProjectRequest, project: Project, submission_id: int) -> HttpResponse:
    card = card_or_404(project, submission_id)
    if not card.submission.method:
        return changed()
    form = RerunForm(card.submission, request.POST)
    if form.is_valid():
        with refusals_on(form):
            resubmit(card.submission, request.user, settings=form.amendments)
            return changed()
    return render(request, "intake/rerun.html", {"card": card, "form": form})


@technicians_page
@require_POST
def read_as(request: ProjectRequest, project: Project, submission_id: int) -> HttpResponse:
    card, form = card_or_404(project, submission_id), questions.MethodForm(request.POST)
    if form.is_valid():
        resubmit(card.submission, request.user, **form.cleaned_data)
    return changed()


@technicians_page
@require_POST
def cancel(request: ProjectRequest, project: Project, submission_id: int) -> HttpResponse:
    # If it has ended meanwhile, the refreshed card says how.
    with suppress(Refusal):
        cancel_submission(card_or_404(project, submission_id).submission)
    return changed()


@technicians_page
@require_POST
def retry(request: ProjectRequest, project: Project, submission_id: int) -> HttpResponse:
    with suppress(Refusal):
        retry_submission(card_or_404(project, submission_id).submission)
    return changed()


@technicians_page
@require_POST
def retract(request: ProjectRequest, project: Project, submission_id: int) -> HttpResponse:
    card, form = card_or_404(project, submission_id), RetractForm(request.POST)
    if "copies" in request.POST:
        keep_one_of_each(card.submission, request.user)
        return changed()
    if not form.is_valid():
        return render(request, "intake/retract.html", {"card": card, "form": form})
    tests = card.submission.current_tests().only("pk", "submission")
    retract_tests(project, tests, request.user, form.cleaned_data["reason"])
    return changed()


@technicians_page
@require_http_methods(["GET", "POST"])
def places(request: ProjectRequest, project: Project) -> HttpResponse:
    """The questions of place for the submissions `ids`, less those that were `skipped`."""
    sites, scope = project.sites.in_bulk(), "page" if "page" in request.GET else "tray"
    gaps = gaps_in(project, ids_in(request.GET.get("ids", "")))
    skipped = request.GET.get("skipped", "").split(",")
    asked = {gap.key: (gap, rows) for gap, rows in gaps.items() if gap.key not in skipped}
    if request.method == "GET":
        shown = list(asked.values())[:GAPS_SHOWN] if sites else []
        gap_forms = [GapForm(sites, gap, rows, scope=scope) for gap, rows in shown]
        wants_road = any(gap.needs_road for gap, _ in asked.values()) and "road" not in skipped
        context = {"forms": gap_forms, "lacks_road": wants_road and not sites}
        return render(request, "intake/places.html", context)
    if not sites or request.POST.get("gap") not in asked:
        return changed()
    subject = (sites, *asked[request.POST["gap"]])
    if field := request.POST.get("changed"):
        form = GapForm(*subject, typed=request.POST, changed=field, scope=scope)
    elif (form := GapForm(*subject, request.POST, scope=scope)).is_valid():
        with refusals_on(form):
            form.save(project, request.user)
            return changed()
    return render(request, "intake/place.html", {"form": form})
