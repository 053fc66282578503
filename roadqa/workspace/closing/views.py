from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.projects.access import ProjectApiView, ProjectRequest, project_page
from roadqa.projects.models import Project, Role
from roadqa.ui.feedback import announced
from roadqa.workspace.closing import acts


@project_page(read=Role.MANAGER)
def closing(request: ProjectRequest, project: Project) -> HttpResponse:
    action = request.POST.get("action")
    if action == "archive":
        with announced(request, f"{project} is archived."):
            acts.archive_project(request.access)
        return redirect("project-settings", project.pk)
    if action == "delete":
        with announced(request, f"{project} is deleted."):
            acts.delete_project(request.access)
        return redirect("/")
    context = {"project": project, "evidence": acts.evidence_in(request.access)}
    return render(request, "workspace/closing.html", context)


# Everyone is a viewer in an archived project, so restoring checks the role itself.
@project_page(write=Role.VIEWER)
@require_POST
def restore(request: ProjectRequest, project: Project) -> HttpResponse:
    with announced(request, f"{project} is open again."):
        acts.restore_project(request.access)
    return redirect("project-settings", project.pk)


class Archive(ProjectApiView):
    """POST makes a project read-only, and DELETE restores it. Both are for its managers."""

    write_role = Role.VIEWER

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, project_id: int) -> Response:
        acts.archive_project(self.access)
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int) -> Response:
        acts.restore_project(self.access)
        return Response(status=204)


class Deletion(ProjectApiView):
    """Deletes a project that holds no evidence. Any other is refused."""

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, project_id: int) -> Response:
        acts.delete_project(self.access)
        return Response(status=204)
