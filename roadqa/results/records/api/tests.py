"""Listing, reading and changing tests."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from roadqa.projects.access import ProjectApiView
from roadqa.projects.models import Role
from roadqa.results.editing import edit_tests, reinstate_tests, retract_tests
from roadqa.results.models import Test
from roadqa.results.records.api import serializers
from roadqa.results.records.api.moves import MoveSerializer
from roadqa.results.records.evidence import detailed
from roadqa.results.records.listing import Sieve
from roadqa.results.records.moving import move_test

Full = serializers.FullTestSerializer


class TestView(ProjectApiView, generics.GenericAPIView[Test]):
    queryset = Test.objects.none()
    serializer_class: type[Serializer] = Full
    lookup_url_kwarg = "test_id"
    write_role = Role.TECHNICIAN

    def get_queryset(self) -> QuerySet[Test]:
        return detailed(self.project)

    def answer(self, test: Test, status: int = 200) -> Response:
        return Response(Full(self.get_queryset().get(pk=test.pk)).data, status)


class Tests(TestView, generics.ListAPIView[Test]):
    """The project's tests, newest first, with retracted ones unless `retracted=no`."""

    serializer_class = serializers.TestSerializer
    filterset_class = Sieve


class TestDetail(TestView, generics.RetrieveAPIView[Test]):
    """One test, with all its analyses and its history."""

    @extend_schema(request=serializers.DescriptionSerializer, responses=Full)
    def patch(self, request: Request, **ids: int) -> Response:
        """Change a test's details. Its place is changed by `move`."""
        test = self.get_object()
        fields = self.given(serializers.DescriptionSerializer)
        edit_tests(self.project, [test], self.access.user, **fields)
        return self.answer(test)


class Move(TestView):
    @extend_schema(request=MoveSerializer, responses=Full)
    def post(self, request: Request, **ids: int) -> Response:
        """Move a test, clear its place, or stretch a run between markers."""
        test = self.get_object()
        move_test(self.project, test, self.access.user, self.given(MoveSerializer, test=test))
        return self.answer(test)


class Retract(TestView):
    @extend_schema(request=serializers.RetractionSerializer, responses=Full)
    def post(self, request: Request, **ids: int) -> Response:
        """Stop mapping and counting a test. Nothing is erased."""
        test = self.get_object()
        reason = self.given(serializers.RetractionSerializer)["reason"]
        retract_tests(self.project, [test], self.access.user, reason)
        return self.answer(test)


class Reinstate(TestView):
    @extend_schema(request=None, responses=Full)
    def post(self, request: Request, **ids: int) -> Response:
        """Count a retracted test again."""
        test = self.get_object()
        reinstate_tests(self.project, [test], self.access.user)
        return self.answer(test)
