from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.projects.access import ProjectApiView
from roadqa.projects.models import Role
from roadqa.results.review import reviewing
from roadqa.results.review.retests import mark_retest
from roadqa.ui.serializers import Strict, id_field, valid_data

MOST_AT_ONCE = 10_000


class ReviewSettingSerializer(Strict):
    needs_approval = s.BooleanField(help_text="Whether results count only once approved.")


class ApprovalSerializer(Strict):
    tests = s.ListField(child=id_field(), max_length=MOST_AT_ONCE)
    seen_at = s.DateTimeField(required=False, help_text="Refuses tests that changed after this.")


class SendingBackSerializer(ApprovalSerializer):
    reason = s.CharField(max_length=2000)


class ReviewedSerializer(s.Serializer):
    count = s.IntegerField()


class RetestOfSerializer(Strict):
    retest_of = id_field(allow_null=True)


def valid(kind: type[s.Serializer], request: Request) -> dict[str, Any]:
    return valid_data(kind(data=request.data))


class Setting(ProjectApiView):
    @extend_schema(responses=ReviewSettingSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        return Response(ReviewSettingSerializer(self.project).data)

    @extend_schema(request=ReviewSettingSerializer, responses=ReviewSettingSerializer)
    def put(self, request: Request, project_id: int) -> Response:
        given = valid(ReviewSettingSerializer, request)
        reviewing.set_needs_approval(self.access, given["needs_approval"])
        return self.get(request, project_id)


class Approve(ProjectApiView):
    @extend_schema(request=ApprovalSerializer, responses=ReviewedSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """All or none. Nobody approves what they recorded, changed or reran."""
        given = valid(ApprovalSerializer, request)
        return Response({"count": reviewing.approve(self.access, given.pop("tests"), **given)})


class SendBack(ProjectApiView):
    @extend_schema(request=SendingBackSerializer, responses=ReviewedSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        given = valid(SendingBackSerializer, request)
        return Response({"count": reviewing.send_back(self.access, given.pop("tests"), **given)})


class SubmitAgain(ProjectApiView):
    write_role = Role.TECHNICIAN

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, project_id: int, test_id: int) -> Response:
        """Submits a result that was sent back, unchanged."""
        reviewing.submit_again(self.access, get_object_or_404(self.project.tests, pk=test_id))
        return Response(status=204)


class Retest(ProjectApiView):
    write_role = Role.TECHNICIAN

    @extend_schema(request=RetestOfSerializer, responses=RetestOfSerializer)
    def put(self, request: Request, project_id: int, test_id: int) -> Response:
        """Names the test that this one repeats, or with null, none."""
        test = get_object_or_404(self.project.tests, pk=test_id)
        first_id = valid(RetestOfSerializer, request)["retest_of"]
        first = get_object_or_404(self.project.tests, pk=first_id) if first_id else None
        mark_retest(test, first, self.access.user)
        return Response({"retest_of": first_id})
