"""The pages of a project's limits."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from roadqa.acceptance.lots.forms import layer_names
from roadqa.acceptance.models import Limit
from roadqa.acceptance.specifications import versions
from roadqa.acceptance.specifications.forms import LimitForm
from roadqa.acceptance.specifications.layers import stray_limits
from roadqa.acceptance.specifications.presets import PRESETS, preset_limit
from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.models import Project, Role
from roadqa.ui.feedback import refusals_on


@project_page()
def specification(
    request: ProjectRequest, project: Project, version: int | None = None
) -> HttpResponse:
    every = project.specifications.select_related("created_by")
    latest = every.first()
    shown = latest if version is None else get_object_or_404(every, version=version)
    limits = list(shown.limits.select_related("mix")) if shown else []
    context = {
        "project": project,
        "specification": shown,
        "is_in_force": shown == latest,
        "limits": limits,
        "stray_limits": stray_limits(project, limits) if shown == latest else [],
        "versions": every,
        "presets": {key: preset_limit(project, key) for key in PRESETS},
    }
    return render(request, "lots/specification.html", context)


@project_page(read=Role.MANAGER)
def limit(request: ProjectRequest, project: Project, number: int | None = None) -> HttpResponse:
    if number is not None and "remove" in request.POST:
        messages.success(request, f"{versions.remove_limit(request.access, number)} is in force.")
        return redirect("specification", project.pk)
    form = LimitForm(request.POST or None, project, _starting_point(request, number))
    if form.is_valid():
        with refusals_on(form):
            made = versions.save_limit(request.access, form.instance)
            messages.success(request, f"{made} is in force.")
            return redirect("specification", project.pk)
    context = {"project": project, "form": form, "number": number, "layers": layer_names(project)}
    return render(request, "lots/limit.html", context)


def _starting_point(request: ProjectRequest, number: int | None) -> Limit:
    project, preset = request.access.project, request.GET.get("preset")
    if number is not None:
        return versions.limit_numbered(project, number)
    if preset and preset not in PRESETS:
        raise Http404("There is no such example.")
    return preset_limit(project, preset) if preset else Limit()
