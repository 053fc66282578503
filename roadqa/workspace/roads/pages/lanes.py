"""The forms for a site's carriageways and lanes."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.models import Carriageway, Lane, Project, Role, Site
from roadqa.ui.feedback import announced, refusals_on
from roadqa.ui.forms import posted
from roadqa.workspace.roads import lanes
from roadqa.workspace.roads.forms.lanes import CarriagewayForm, HeirForm, LaneForm, LayoutForm
from roadqa.workspace.roads.layouts import Layout, apply_layout
from roadqa.workspace.roads.pages.sites import to_site


@project_page(read=Role.MANAGER)
def lane_page(
    request: ProjectRequest, project: Project, site_id: int, lane_id: int | None = None
) -> HttpResponse:
    site = get_object_or_404(project.sites, pk=site_id)
    lane = Lane() if lane_id is None else get_object_or_404(lanes.lanes_of(site), pk=lane_id)
    form, name = LaneForm(request.POST or None, site, lane), lane.name
    if form.is_valid():
        with refusals_on(form):
            lanes.save_lane(site, lane, request.user, **form.changes())
            return to_site(request, site, f"{lane} is saved.")
    return _page(request, "lane", site, form=form, name=name, lane_id=lane_id)


@project_page(read=Role.MANAGER)
def remove_lane(
    request: ProjectRequest, project: Project, site_id: int, lane_id: int
) -> HttpResponse:
    site = get_object_or_404(project.sites, pk=site_id)
    lane = get_object_or_404(lanes.lanes_of(site), pk=lane_id)
    form = HeirForm(posted(request), site, lane)
    if form.is_valid():
        with refusals_on(form):
            lanes.remove_lane(site, lane, request.user, **form.answer())
            return to_site(request, site, f"{lane} is removed.")
    return _page(request, "remove_lane", site, form=form, lane=lane, usage=lanes.usage(site, lane))


@project_page(read=Role.MANAGER)
def layout_page(request: ProjectRequest, project: Project, site_id: int) -> HttpResponse:
    site = get_object_or_404(project.sites, pk=site_id)
    form = LayoutForm(request.POST or None, site)
    if form.is_valid():
        with refusals_on(form):
            apply_layout(site, request.user, Layout(**form.cleaned_data))
            return to_site(request, site, "The lanes are set.")
    return _page(request, "layout", site, form=form)


@project_page(read=Role.MANAGER)
def carriageway_page(
    request: ProjectRequest, project: Project, site_id: int, carriageway_id: int | None = None
) -> HttpResponse:
    site, way = get_object_or_404(project.sites, pk=site_id), Carriageway()
    if carriageway_id is not None:
        way = get_object_or_404(site.carriageways, pk=carriageway_id)
    form = CarriagewayForm(request.POST or None, initial={"name": way.name})
    if form.is_valid():
        with refusals_on(form):
            lanes.save_carriageway(site, way, request.user, **form.cleaned_data)
            return to_site(request, site, f"The carriageway “{way}” is saved.")
    return _page(request, "carriageway", site, form=form, way=way)


@project_page()
@require_POST
def remove_carriageway(
    request: ProjectRequest, project: Project, site_id: int, carriageway_id: int
) -> HttpResponse:
    site = get_object_or_404(project.sites, pk=site_id)
    way = get_object_or_404(site.carriageways, pk=carriageway_id)
    with announced(request, f"The carriageway “{way}” is removed."):
        lanes.remove_carriageway(site, way, request.user)
    return redirect("site", project.pk, site.pk)


def _page(request: ProjectRequest, page: str, site: Site, **context: Any) -> HttpResponse:
    return render(request, f"roads/{page}.html", {"project": site.project, "site": site, **context})
