"""The import page. Its script does the work, through the API."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.models import Project, Role
from roadqa.workspace.roads.importing import MOST_SITES_AT_ONCE
from roadqa.workspace.roads.listing import SiteFacts


@project_page(read=Role.MANAGER)
def import_page(request: ProjectRequest, project: Project, submission_id: int) -> HttpResponse:
    submission = get_object_or_404(project.submissions, pk=submission_id, method="road")
    context = {
        "project": project,
        "submission": submission,
        "is_read": "alignments.json" in (submission.result or {}).get("artefacts", {}),
        "most": MOST_SITES_AT_ONCE,
        "sites": [
            {"id": site.pk, "name": site.name, "length": SiteFacts(site).length}
            for site in project.sites.all()
        ],
    }
    return render(request, "roads/import.html", context)
