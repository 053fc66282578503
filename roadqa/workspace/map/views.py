"""The page that a project opens on. Its data comes from the API, so that it can stay live."""

from django.http import HttpResponse
from django.shortcuts import render

from roadqa.acceptance.lots.overlay import limit_lines
from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.models import Project
from roadqa.results.records.listing import unplaced_count
from workers.contract import Basis


@project_page()
def project_map(request: ProjectRequest, project: Project) -> HttpResponse:
    context = {
        "project": project,
        "bases": [basis.value for basis in Basis],
        "unplaced": unplaced_count(project.pk),
        "limit_lines": limit_lines(project),
    }
    return render(request, "map/page.html", context)


@project_page()
def unplaced_note(request: ProjectRequest, project: Project) -> HttpResponse:
    context = {"project": project, "unplaced": unplaced_count(project.pk)}
    return render(request, "map/unplaced.html", context)
