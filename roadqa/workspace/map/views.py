"""The page that a project opens on. Its data comes from the API, so that it can stay live."""

from django.http import HttpResponse
from django.shortcuts import render

from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.models import Project
from roadqa.results.records.listing import awaiting_place
from workers.contract import Basis


@project_page()
def project_map(request: ProjectRequest, project: Project) -> HttpResponse:
    context = {"project": project, "bases": [basis.value for basis in Basis]}
    return render(request, "map/page.html", context | _unplaced(project))


@project_page()
def unplaced_note(request: ProjectRequest, project: Project) -> HttpResponse:
    return render(request, "map/unplaced.html", {"project": project} | _unplaced(project))


def _unplaced(project: Project) -> dict[str, int]:
    return {"unplaced": awaiting_place(project.tests.all()).count()}
