import io

from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.acceptance.models import Letterhead, Report
from roadqa.acceptance.reports import drafting
from roadqa.acceptance.reports import serializers as said
from roadqa.acceptance.reports.files import content_of, file_name_of
from roadqa.acceptance.reports.letterhead import require_owner, set_letterhead
from roadqa.acceptance.reports.listing import reports_of
from roadqa.projects.access import ProjectApiView
from roadqa.projects.models import Role
from roadqa.results.submissions_api.parsing import BoundedJsonParser
from roadqa.ui.api import AnyAccept

PDF, PNG = "application/pdf", "image/png"


class ReportView(ProjectApiView, generics.GenericAPIView[Report]):
    write_role = Role.TECHNICIAN
    parser_classes = [BoundedJsonParser]
    filter_backends = []
    serializer_class: type[said.ReportSerializer] = said.OneReportSerializer
    queryset = Report.objects.none()
    lookup_url_kwarg = "report_id"

    def get_queryset(self) -> QuerySet[Report]:
        return reports_of(self.project)

    def accepted(self, report: Report) -> Response:
        return Response(said.ReportSerializer(self.get_queryset().get(pk=report.pk)).data, 202)


class Reports(ReportView, generics.ListAPIView[Report]):
    serializer_class = said.ReportSerializer

    @extend_schema(request=said.ReportDraftSerializer, responses={202: said.ReportSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Draft a report, or an amendment. Its PDF is ready when its job has succeeded."""
        wanted = self.given(said.ReportDraftSerializer)
        return self.accepted(drafting.draft_report(self.access, **wanted))


class OneReport(ReportView, generics.RetrieveDestroyAPIView[Report]):
    """Only a draft can be changed or deleted."""

    @extend_schema(request=said.ReportWordsSerializer, responses={202: said.ReportSerializer})
    def patch(self, request: Request, project_id: int, report_id: int) -> Response:
        """Make the draft again, from the project as it now stands."""
        report, words = self.get_object(), self.given(said.ReportWordsSerializer)
        return self.accepted(drafting.draft_again(self.access, report, **words))

    def perform_destroy(self, instance: Report) -> None:
        drafting.discard_draft(self.access, instance)


class Issue(ReportView):
    write_role = Role.MANAGER

    @extend_schema(request=said.ReportIssueSerializer, responses={202: said.ReportSerializer})
    def post(self, request: Request, project_id: int, report_id: int) -> Response:
        """Authorise the draft. It has its number when its job has succeeded."""
        report, seen = self.get_object(), self.given(said.ReportIssueSerializer)
        return self.accepted(drafting.issue_report(self.access, report, **seen))


class Pdf(AnyAccept, ReportView):
    @extend_schema(responses={(200, PDF): OpenApiTypes.BINARY})
    def get(self, request: Request, project_id: int, report_id: int) -> FileResponse:
        if not (report := self.get_object()).sha256:
            raise Http404
        content = io.BytesIO(content_of(report, report.sha256))
        return FileResponse(content, content_type=PDF, filename=file_name_of(report))


class PagePicture(AnyAccept, ReportView):
    @extend_schema(responses={(200, PNG): OpenApiTypes.BINARY})
    def get(self, request: Request, project_id: int, report_id: int, number: int) -> HttpResponse:
        """One of the first six pages."""
        if not 0 < number <= len((report := self.get_object()).pictures):
            raise Http404
        return HttpResponse(content_of(report, report.pictures[number - 1]), content_type=PNG)


class OwnLetterhead(ProjectApiView):
    """That of the project's organisation. Only its owners can change it."""

    parser_classes = [BoundedJsonParser, MultiPartParser]
    serializer_class = said.LetterheadSerializer

    def get(self, request: Request, project_id: int) -> Response:
        return Response(said.LetterheadSerializer(Letterhead.of(self.project.organisation)).data)

    def patch(self, request: Request, project_id: int) -> Response:
        require_owner(self.access)
        set_letterhead(self.access, **self.given(said.LetterheadSerializer, partial=True))
        return self.get(request, project_id)


class Logo(AnyAccept, ProjectApiView):
    @extend_schema(responses={(200, PNG): OpenApiTypes.BINARY})
    def get(self, request: Request, project_id: int) -> HttpResponse:
        if not (logo := Letterhead.of(self.project.organisation).logo):
            raise Http404
        return HttpResponse(bytes(logo), content_type=PNG)
