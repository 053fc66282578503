import io

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.accounts.api.account import UserApiView
from roadqa.accounts.sign_in import UserRequest
from roadqa.projects.access import ProjectApiView, ProjectRequest, project_page
from roadqa.projects.administration.serializers import ProjectSerializer
from roadqa.projects.models import Project
from roadqa.ui.feedback import announced
from roadqa.workspace.samples.adding import sample_for
from roadqa.workspace.samples.parts import DOWNLOADS, download
from roadqa.workspace.samples.removal import remove_sample


@require_POST
def add(request: UserRequest) -> HttpResponse:
    return redirect(f"/projects/{sample_for(request.user).pk}/")


@project_page()
@require_POST
def remove(request: ProjectRequest, project: Project) -> HttpResponse:
    with announced(request, "The sample project is removed."):
        remove_sample(project)
    return redirect("/")


@require_safe
def sample_file(request: HttpRequest, name: str) -> FileResponse:
    if name not in DOWNLOADS:
        raise Http404
    return FileResponse(io.BytesIO(download(name)), as_attachment=True, filename=f"sample-{name}")


class AddSample(UserApiView):
    """Gives the sample project that you manage, and adds one if there is none."""

    serializer_class = ProjectSerializer

    @extend_schema(request=None)
    def post(self, request: Request) -> Response:
        return Response(self.get_serializer(sample_for(self.user)).data)


class RemoveSample(ProjectApiView):
    """Removes a sample project with all that is in it. Other projects are refused."""

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int) -> Response:
        remove_sample(self.project)
        return Response(status=204)
