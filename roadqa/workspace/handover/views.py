from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.jobs.api import JobSerializer
from roadqa.projects.access import ProjectApiView, ProjectRequest, project_page
from roadqa.projects.models import Project, Role
from roadqa.ui.api import AnyAccept
from roadqa.ui.serializers import Strict, id_field
from roadqa.web.downloads import opened
from roadqa.workspace.handover import jobs
from roadqa.workspace.handover.importing import is_empty


@project_page(read=Role.MANAGER)
def handover(request: ProjectRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        jobs.start_export(request.access)
        return redirect("project-handover", project.pk)
    export = jobs.latest(project, jobs.EXPORT)
    made_at = export.started_at if export else None
    context = {
        "project": project,
        "export": export,
        "is_outdated": made_at and project.acts.filter(made_at__gt=made_at).exists(),
        "size": jobs.archive_file(project).size() or 0,
        "imported": jobs.latest(project, jobs.IMPORT),
        "is_empty": is_empty(project),
    }
    return render(request, "handover/page.html", context)


class Handover(AnyAccept, ProjectApiView):
    read_role = Role.MANAGER

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, project_id: int) -> FileResponse:
        """The archive that was made last."""
        missing = "No archive has been made yet. POST here to make one."
        stream = opened(jobs.archive_file(self.project), missing)
        name = f"{slugify(self.project.name, allow_unicode=True)}-handover.zip".lstrip("-")
        return FileResponse(stream, as_attachment=True, filename=name)

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Make an archive of the project as it stands, in place of the last."""
        return Response(JobSerializer(jobs.start_export(self.access)).data, status=202)


class HandoverImportSerializer(Strict):
    upload = id_field(help_text="An uploaded archive's id.")


class HandoverImport(ProjectApiView):
    read_role = Role.MANAGER

    @extend_schema(request=HandoverImportSerializer, responses={202: JobSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Fill this project, which must be empty, from an archive."""
        said = self.given(HandoverImportSerializer)
        upload = get_object_or_404(self.project.uploads, pk=said["upload"])
        return Response(JobSerializer(jobs.start_import(self.access, upload)).data, status=202)
