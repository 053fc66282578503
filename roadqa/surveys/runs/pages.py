from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from roadqa.projects.access import ProjectRequest, project_page, technicians_page
from roadqa.projects.display import shown
from roadqa.projects.models import Project
from roadqa.projects.road import station_label
from roadqa.results import submitting
from roadqa.results.models import Submission
from roadqa.surveys.confirming import withdraw_confirmation
from roadqa.surveys.runs import changes
from roadqa.surveys.runs.account import account_of
from roadqa.surveys.runs.api import pass_or_404
from roadqa.surveys.runs.forms import FileForm, PlaceForm, ReadingForm
from roadqa.surveys.runs.listing import rows_of, surveys_of
from roadqa.surveys.runs.passes import Pass, passes_of
from roadqa.ui.feedback import announced, refusals_on
from workers.layers.spec import STEP_HEIGHT

PAGE_SIZE = 50


@project_page()
@require_GET
def surveys(request: ProjectRequest, project: Project) -> HttpResponse:
    page = Paginator(surveys_of(project), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"project": project, "page": page, "rows": rows_of(page)}
    return render(request, "surveys/list.html", context)


@project_page()
@require_GET
def survey(request: ProjectRequest, project: Project, survey_id: int) -> HttpResponse:
    submission = get_object_or_404(surveys_of(project), pk=survey_id)
    return _page(request, submission, request.GET.get("pass", ""))


@technicians_page
@require_POST
def read_again(request: ProjectRequest, project: Project, survey_id: int) -> HttpResponse:
    submission = get_object_or_404(surveys_of(project), pk=survey_id)
    if (form := ReadingForm(submission, request.POST)).is_valid():
        with refusals_on(form):
            submitting.resubmit(submission, request.user, settings=form.amendments)
            return _back(project, survey_id)
    return _page(request, submission, "", reading_form=form)


@technicians_page
@require_POST
def add_file(request: ProjectRequest, project: Project, survey_id: int) -> HttpResponse:
    submission = get_object_or_404(surveys_of(project), pk=survey_id)
    if (form := FileForm(submission, request.POST)).is_valid():
        with refusals_on(form):
            upload = project.uploads.get(pk=form.cleaned_data["upload"])
            submitting.add_file(submission, upload, request.user)
            return _back(project, survey_id)
    return _page(request, submission, "", file_form=form)


@technicians_page
@require_POST
def place(request: ProjectRequest, project: Project, survey_id: int, number: int) -> HttpResponse:
    run = pass_or_404(project, survey_id, number)
    if (form := PlaceForm(run, request.POST)).is_valid():
        with refusals_on(form):
            changes.place_pass(run, request.user, **form.cleaned_data)
            return _back(project, survey_id, number)
    return _page(request, surveys_of(project).get(pk=survey_id), str(number), place_form=form)


@technicians_page
@require_POST
def withdraw(
    request: ProjectRequest, project: Project, survey_id: int, number: int
) -> HttpResponse:
    with announced(request, "The survey no longer counts as progress."):
        withdraw_confirmation(pass_or_404(project, survey_id, number).test)
    return _back(project, survey_id, number)


def _back(project: Project, survey_id: int, number: int = 1) -> HttpResponse:
    query = {"pass": number} if number > 1 else None
    return redirect(reverse("survey", args=[project.pk, survey_id], query=query))


def _page(
    request: ProjectRequest, submission: Submission, number: str, **bound: Any
) -> HttpResponse:
    passes, rows = passes_of(submission), rows_of([submission])
    run = next((each for each in passes if str(each.number) == number), next(iter(passes), None))
    account = account_of(submission)
    context = {
        "project": submission.project,
        "submission": submission,
        "rows": rows,
        "row": next((row for row in rows if run and row.number == run.number), rows[0]),
        "run": run,
        "account": account,
        "headings": account.headings if account else (submission.inspection or {}).get("columns"),
        "height": shown(submission.project, STEP_HEIGHT),
        "files": submission.files.select_related("upload"),
        "reading_form": ReadingForm(submission),
        "file_form": FileForm(submission) if request.access.can_record else None,
    }
    return render(request, "surveys/survey.html", context | _of_pass(run) | bound)


def _of_pass(run: Pass | None) -> dict[str, Any]:
    if run is None:
        return {}
    height, site = shown(run.project, STEP_HEIGHT), run.test.site
    steps = [
        step
        | {"height": height.text(step["step_mm"])}
        | {
            "chainage": station_label(site, step["at_m"])
            if site and step["at_m"] is not None
            else ""
        }
        for step in run.steps
    ]
    kept = run.confirmation
    return {
        "steps": steps,
        "lacks": changes.LACKS.get(run.lacks, ""),
        "place_form": PlaceForm(run),
        "is_outdated": kept
        and (kept.lane_id != run.test.lane_id or kept.confirmed_at < run.analysis.created_at),
    }
