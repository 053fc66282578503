"""The Road page, and each site's own."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from roadqa.jobs.queue import retry
from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.display import LENGTH, shown
from roadqa.projects.models import Project, Role, Site
from roadqa.projects.road import station_label
from roadqa.projects.unit_fields import DistanceField
from roadqa.ui.feedback import announced, refusals_on
from roadqa.workspace.roads import sites
from roadqa.workspace.roads.changes import unfinished_jobs
from roadqa.workspace.roads.forms import sites as forms
from roadqa.workspace.roads.importing import waiting_files
from roadqa.workspace.roads.listing import LaneFacts, SiteFacts, count_tests, sites_of
from roadqa.workspace.roads.section_drawing import section_at

SITES_A_PAGE = 50
WAITING_FILES_SHOWN = 10


@project_page()
def road(request: ProjectRequest, project: Project) -> HttpResponse:
    page = Paginator(sites_of(project), SITES_A_PAGE).get_page(request.GET.get("page"))
    counts, jobs = count_tests(project, "site"), unfinished_jobs(project)
    context = {
        "project": project,
        "page": page,
        "sites": [SiteFacts(site, counts.get(site.pk, 0)) for site in page],
        "has_map": project.sites.filter(centreline__isnull=False).exists(),
        "waiting": waiting_files(project)[:WAITING_FILES_SHOWN],
        "is_placing": any(job.is_active for job in jobs),
        "placing_stopped": any(job.can_retry for job in jobs),
    }
    return render(request, "roads/road.html", context)


@project_page()
@require_POST
def resume_placing(request: ProjectRequest, project: Project) -> HttpResponse:
    for job in unfinished_jobs(project):
        retry(job)
    return redirect("road", project.pk)


@project_page(read=Role.MANAGER)
def add_by_chainage(request: ProjectRequest, project: Project) -> HttpResponse:
    form = forms.ChainageSiteForm(request.POST or None, project)
    context = {"project": project, "form": form}
    return _added(request, form) or render(request, "roads/new_site.html", context)


@project_page(read=Role.MANAGER)
def draw(request: ProjectRequest, project: Project) -> HttpResponse:
    form = forms.DrawnSiteForm(request.POST or None, project)
    return _added(request, form) or _drawing_page(request, form, None)


@project_page(read=Role.MANAGER)
def redraw(request: ProjectRequest, project: Project, site_id: int) -> HttpResponse:
    site = get_object_or_404(sites_of(project), pk=site_id)
    form = forms.RedrawForm(request.POST or None, site)
    if form.is_valid():
        with refusals_on(form):
            sites.redraw_site(site, request.user, **form.cleaned_data)
            span = SiteFacts(site).chainage
            return to_site(request, site, f"The centreline is saved. {site} runs from {span}.")
    return _drawing_page(request, form, SiteFacts(site))


@project_page()
def site_page(request: ProjectRequest, project: Project, site_id: int) -> HttpResponse:
    """Its two forms post here, each with its own name as `form`."""
    site = get_object_or_404(sites_of(project), pk=site_id)
    posted = {request.POST.get("form"): request.POST}
    naming = forms.NameForm(posted.get("name"), initial={"name": site.name})
    chainage = forms.ChainageForm(posted.get("chainage"), site)
    # A refused edit leaves its values on the row, which the page must not show.
    edited = project.sites.get(pk=site_id)
    if naming.is_valid():
        with refusals_on(naming):
            sites.edit_site(edited, request.user, **naming.cleaned_data)
            return to_site(request, edited, "The site is renamed.")
    if chainage.is_valid():
        with refusals_on(chainage):
            sites.edit_site(edited, request.user, **chainage.changes())
            return to_site(request, edited, f"{site} runs from {SiteFacts(edited).chainage}.")
    context = {"project": project, "naming": naming, "chainage": chainage}
    return render(request, "roads/site.html", context | _site_context(request, site))


@project_page()
@require_POST
def delete(request: ProjectRequest, project: Project, site_id: int) -> HttpResponse:
    site = get_object_or_404(project.sites, pk=site_id)
    with announced(request, f"“{site}” is deleted. Any tests on it are kept."):
        sites.delete_site(site, request.user)
    return redirect("road", project.pk)


def to_site(request: ProjectRequest, site: Site, success: str) -> HttpResponse:
    messages.success(request, success)
    return redirect("site", site.project_id, site.pk)


def _added(request: ProjectRequest, form: forms.NameForm) -> HttpResponse | None:
    if form.is_valid():
        with refusals_on(form):
            site = sites.add_site(request.access.project, request.user, **form.cleaned_data)
            return to_site(request, site, f"“{site}” is added, with one lane each way.")
    return None


def _drawing_page(request: ProjectRequest, form: Any, facts: SiteFacts | None) -> HttpResponse:
    project = request.access.project
    context = {"project": project, "form": form, "facts": facts, "length": shown(project, LENGTH)}
    return render(request, "roads/draw.html", context)


def _site_context(request: ProjectRequest, site: Site) -> dict[str, Any]:
    facts = SiteFacts(site, site.project.tests.filter(site=site).count())
    counts = count_tests(site.project, "lane")
    lanes = [LaneFacts(lane, facts, counts.get(lane.pk, 0)) for lane in facts.lanes]
    ways = [
        (way, [each for each in lanes if each.lane.carriageway_id == way.pk])
        for way in site.carriageways.all()
    ]
    varies = any(each.varies for each in lanes)
    file = site.project.submissions.filter(fingerprint=site.file_fingerprint, method="road").first()
    return {
        "site": site,
        "facts": facts,
        "ways": ways,
        "varies": varies,
        "file": file,
        "replacing": {"method": "road", "settings": {"site": site.name}},
        **_section(request, site),
    }


def _section(request: ProjectRequest, site: Site) -> dict[str, Any]:
    typed = request.GET.get("at", "")
    try:
        distance_m = DistanceField(site, "At").clean(typed) or 0.0
    except ValidationError as error:
        return {"at": typed, "at_fault": error.messages[0]}
    return {"at": typed or station_label(site, 0), "section": section_at(site, distance_m)}
