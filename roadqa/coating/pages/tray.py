"""One coating test: recording it, describing it, and its page."""

from typing import Any

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from roadqa.coating import recording
from roadqa.coating.api.base import trays_of
from roadqa.coating.models import Tray
from roadqa.coating.pages.forms import EstimateForm, RecordForm
from roadqa.coating.procedures import PROCEDURES
from roadqa.coating.series import current_trays
from roadqa.projects.access import ProjectRequest, project_page, technicians_page
from roadqa.projects.models import Project, Role
from roadqa.training.rights import can_manage_models
from roadqa.ui.feedback import announced, refusals_on
from roadqa.ui.forms import posted
from roadqa.ui.ticked import ids_in
from workers.coating.film import COLOURS, NAMES, SURFACES
from workers.coating.scales import GRADES


@technicians_page
def new(request: ProjectRequest, project: Project) -> HttpResponse:
    like = next(iter(_chosen(request, "like")), None)
    form = RecordForm(posted(request), project, [], like)
    if form.is_valid():
        said = form.said()
        tray = recording.record_tray(project, request.user, said, said["held_for"])
        return redirect("coating-tray", project.pk, tray.pk)
    return _record_page(request, form, [])


@technicians_page
def describe(request: ProjectRequest, project: Project) -> HttpResponse:
    if not (trays := _chosen(request, "tray")):
        messages.error(request, "Tick the trays that you want to describe.")
        return redirect("coating", project.pk)
    form = RecordForm(posted(request), project, trays)
    if form.is_valid():
        with refusals_on(form):
            recording.describe_trays(trays, request.user, form.said())
            if len(trays) == 1:
                return redirect("coating-tray", project.pk, trays[0].pk)
            messages.success(request, f"{len(trays)} trays are described.")
            return redirect("coating", project.pk)
    return _record_page(request, form, trays)


@project_page(write=Role.TECHNICIAN)
def page(request: ProjectRequest, project: Project, tray_id: int) -> HttpResponse:
    tray = get_object_or_404(trays_of(project), pk=tray_id)
    form = EstimateForm(posted(request), tray, str(request.user)[:100])
    if form.is_valid():
        with refusals_on(form):
            recording.add_estimate(tray, request.user, **form.cleaned_data)
            return redirect("coating-tray", project.pk, tray.pk)
    context = _stage_context(request, tray) | {
        "form": form,
        "bare_photo": project.bare_photos.filter(key=tray.aggregate_key).first(),
        "next_tray": _next_waiting(project, tray),
    }
    return render(request, "coating/tray.html", context)


@project_page()
@require_safe
def stage(request: ProjectRequest, project: Project, tray_id: int) -> HttpResponse:
    """The photo's part of the page, which is swapped only when it has become another kind."""
    context = _stage_context(request, get_object_or_404(trays_of(project), pk=tray_id))
    if request.GET.get("seen") == context["stage"]:
        return HttpResponse(status=204)
    return render(request, "coating/stage.html", context)


@technicians_page
@require_POST
def show(request: ProjectRequest, project: Project, tray_id: int) -> HttpResponse:
    tray = get_object_or_404(project.trays, pk=tray_id)
    with announced(request, "Blind entry has ended for this test."):
        recording.show_figures(tray, request.user)
    return redirect("coating-tray", project.pk, tray.pk)


@technicians_page
@require_POST
def withdraw(
    request: ProjectRequest, project: Project, tray_id: int, estimate_id: int
) -> HttpResponse:
    tray = get_object_or_404(project.trays, pk=tray_id)
    with announced(request, "The estimate no longer counts."):
        recording.withdraw_estimate(get_object_or_404(tray.estimates, pk=estimate_id), request.user)
    return redirect("coating-tray", project.pk, tray.pk)


def _next_waiting(project: Project, tray: Tray) -> Tray | None:
    """It waits for an estimate or a review. After the last comes the first."""
    unread = Q(held_for__gt=0) | Q(automatic__isnull=False, confirmed=None)
    waiting = current_trays(project).filter(unread).exclude(pk=tray.pk).order_by("pk")
    return waiting.filter(pk__gt=tray.pk).first() or waiting.first()


def _stage_context(request: ProjectRequest, tray: Tray) -> dict[str, Any]:
    job = tray.test.submission.job if tray.test.submission else None
    if tray.automatic_id:
        stage = "held" if tray.is_held else f"review-{tray.test.is_current}"
    else:
        stage = f"job-{job.pk}-{job.is_active}" if job else "no-photo"
    return {
        "project": tray.project,
        "tray": tray,
        "test": tray.test,
        "job": job,
        "stage": stage,
        "can_edit": request.access.can_record and tray.test.is_current,
        "can_train": can_manage_models(request.access),
        "films": [(film.value, NAMES[film], COLOURS[film]) for film in SURFACES],
        "grades": GRADES,
    }


def _record_page(request: ProjectRequest, form: RecordForm, trays: list[Tray]) -> HttpResponse:
    context = {"project": form.project, "form": form, "trays": trays, "procedures": PROCEDURES}
    return render(request, "coating/record.html", context)


def _chosen(request: ProjectRequest, name: str) -> list[Tray]:
    ids = ids_in(*request.GET.getlist(name))
    return list(current_trays(request.access.project).filter(pk__in=ids))
