import io
from functools import cache
from pkgutil import resolve_name
from typing import Any, get_args

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Max, Min, Q
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from roadqa.jobs.queue import retry
from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.models import Project, Role
from roadqa.results.models import Analysis
from roadqa.specimens.photos import sets
from roadqa.specimens.photos.models import PhotoDrop
from roadqa.specimens.settings import methods
from roadqa.ui.feedback import announced, refusals_on
from roadqa.ui.forms import posted
from roadqa.ui.settings_form import SettingsForm
from roadqa.ui.ticked import ids_in
from roadqa.workspace.photos.batches import Batch
from workers.texture.frame.layout import PAPERS_MM
from workers.texture.frame.settings import FrameSettings

BATCHES_A_PAGE = 20


@project_page()
def photos(request: ProjectRequest, project: Project) -> HttpResponse:
    form = _scale_form(request, methods.method_settings(project))
    if form.is_valid():
        methods.save_method_settings(project, form.cleaned_data)
        messages.success(request, "The scale bar's length is saved. Earlier results are unchanged.")
        is_behind = methods.outdated_files(project)
        return redirect("project-methods" if is_behind else "photos", project.pk)
    drops = project.photo_drops.select_related("created_by").order_by("-pk")
    is_current = Q(photos__submission__tests__analysis__state=Analysis.State.CURRENT)
    counted = drops.annotate(
        count=Count("photos", distinct=True),
        test_count=Count("photos__submission__tests", distinct=True, filter=is_current),
        first=Min("photos__clock"),
        last=Max("photos__clock"),
    )
    page = Paginator(counted, BATCHES_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "photos/photos.html", {"project": project, "form": form, "page": page})


@project_page(write=Role.TECHNICIAN)
def batch(request: ProjectRequest, project: Project, drop_id: int) -> HttpResponse:
    drop = _drop(project, drop_id)
    form = _scale_form(request, methods.method_settings(project) | drop.settings)
    if form.is_valid():
        with refusals_on(form):
            sets.amend_drop(drop, request.user, form.cleaned_data)
            messages.success(request, "The batch now uses that length.")
            return redirect("photo-batch", project.pk, drop.pk)
    context = {"project": project, "batch": Batch(drop), "form": form}
    return render(request, "photos/batch.html", context)


@project_page()
@require_safe
def tray_card(request: ProjectRequest, project: Project, drop_id: int) -> HttpResponse:
    context = {"project": project, "batch": Batch(_drop(project, drop_id))}
    return render(request, "photos/tray_card.html", context)


@project_page(write=Role.TECHNICIAN)
@require_POST
def regroup(request: ProjectRequest, project: Project, drop_id: int) -> HttpResponse:
    drop, how = _drop(project, drop_id), request.POST.get("how")
    if how == "retry" and drop.job:
        retry(drop.job)
    for known in get_args(sets.Regrouping):
        if how == known:
            with announced(request, "Regrouped. The results that this replaces are retracted."):
                chosen = ids_in(*request.POST.getlist("photo"))
                sets.regroup(drop, request.user, chosen, known)
    return redirect("photo-batch", project.pk, drop.pk)


@require_safe
def frame(request: HttpRequest, paper: str) -> FileResponse:
    if paper not in PAPERS_MM:
        raise Http404
    name = f"roadqa-photo-frame-{paper}.pdf"
    return FileResponse(io.BytesIO(_frame_pdf(paper)), as_attachment=True, filename=name)


@cache
def _frame_pdf(paper: str) -> bytes:
    """The drawing libraries are loaded only if someone wants the frame."""
    return resolve_name("workers.texture.frame.sheet:frame_pdf")(paper)


def _drop(project: Project, drop_id: int) -> PhotoDrop:
    return get_object_or_404(project.photo_drops.select_related("job"), pk=drop_id)


def _scale_form(request: ProjectRequest, in_force: dict[str, Any]) -> SettingsForm:
    typed = posted(request)
    initial = {name: in_force[name] for name in methods.FRAME_NAMES}
    return SettingsForm(FrameSettings, typed, only=methods.FRAME_NAMES, initial=initial)
