"""The data behind a test's plots."""

import mimetypes

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.projects.access import ProjectApiView
from roadqa.results.artefacts import artefact_file
from roadqa.results.models import Analysis
from roadqa.results.records.along import values_along
from roadqa.uploads.sound import deny_sound_unless, may_have_artefact
from roadqa.web.downloads import opened


class Artefact(ProjectApiView):
    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(
        self, request: Request, project_id: int, test_id: int, analysis_id: int, name: str
    ) -> FileResponse:
        """A file that an analysis made, such as `profile.json` or `surface.json`."""
        analyses = Analysis.objects.filter(test__project=self.project, test=test_id)
        sha256 = get_object_or_404(analyses, pk=analysis_id).artefacts.get(name)
        if sha256 is None:
            raise NotFound("The analysis made no file of that name.")
        deny_sound_unless(may_have_artefact(self.access, name))
        missing = f"{name} is missing from the server. Analyse the file again."
        stream = opened(artefact_file(project_id, sha256), missing)
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        return FileResponse(stream, as_attachment=True, filename=name, content_type=kind)


class Along(ProjectApiView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, project_id: int, test_id: int) -> Response:
        """A run's or a survey's values for plotting: at most 20,000 in each series."""
        test = get_object_or_404(self.project.tests, pk=test_id)
        return Response(values_along(self.project, test))
