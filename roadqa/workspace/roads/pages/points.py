"""The list of test points, and the form for one."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from roadqa.projects.access import ProjectRequest, project_page, technicians_page
from roadqa.projects.display import offset_label
from roadqa.projects.models import Project, Role, Site, TestPoint
from roadqa.projects.place_form import PlaceForm
from roadqa.projects.road import station_unit_of
from roadqa.ui.feedback import announced, refusals_on
from roadqa.workspace.roads.points import delete_point, points_of, save_point
from workers.geometry.stations import format_station

POINTS_A_PAGE = 100


class PointForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="As your test sheets call it.")


@project_page()
def points(request: ProjectRequest, project: Project) -> HttpResponse:
    search = request.GET.get("q", "").replace("\0", "").strip()
    found = points_of(project).filter(name__icontains=search).select_related("lane")
    page = Paginator(found, POINTS_A_PAGE).get_page(request.GET.get("page"))
    sites = project.sites.in_bulk()
    rows = [_row(project, point, sites.get(point.site_id or 0)) for point in page]
    context = {"project": project, "page": page, "rows": rows, "search": search}
    return render(request, "roads/points.html", context)


@technicians_page
def point_page(
    request: ProjectRequest, project: Project, point_id: int | None = None
) -> HttpResponse:
    point = None if point_id is None else get_object_or_404(points_of(project), pk=point_id)
    form = PointForm(request.POST or None, initial={"name": point.name if point else ""})
    place = PlaceForm(request.POST or None, project=project, placed=point, optional=True)
    if form.is_valid() and place.is_valid():
        with refusals_on(form):
            name, fields = form.cleaned_data["name"], place.place_fields()
            saved = save_point(point or TestPoint(project=project), name, fields)
            level = messages.WARNING if saved.place_note else messages.SUCCESS
            messages.add_message(request, level, f"“{saved}” is saved. {saved.place_note}")
            return redirect("test-points", project.pk)
    context = {"project": project, "point": point, "form": form, "place": place}
    return render(request, "roads/point.html", context)


@project_page(write=Role.TECHNICIAN)
@require_POST
def remove_point(request: ProjectRequest, project: Project, point_id: int) -> HttpResponse:
    point = get_object_or_404(project.test_points, pk=point_id)
    with announced(request, f"“{point}” is deleted."):
        delete_point(point)
    return redirect("test-points", project.pk)


def _row(project: Project, point: TestPoint, site: Site | None) -> dict[str, Any]:
    unit = station_unit_of(project, site)
    return {
        "point": point,
        "site": site,
        "station": "" if point.station_m is None else format_station(point.station_m, unit),
        "offset": offset_label(project, point.offset_m),
    }
