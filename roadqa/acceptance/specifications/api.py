"""Limits and their versions, over the API."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.acceptance.models import Limit, Specification
from roadqa.acceptance.specifications import versions
from roadqa.acceptance.specifications.forms import FIELDS
from roadqa.acceptance.specifications.presets import PRESETS, preset_limit
from roadqa.acceptance.specifications.wording import PURPOSES, decision_rule
from roadqa.projects.models import Mix
from roadqa.surveys.api.base import WorksView
from roadqa.surveys.api.serializers import Own
from roadqa.ui.serializers import Strict


class LimitSerializer(Strict, s.ModelSerializer):
    """Bounds are metric. They are rounded in `unit`, which is the stored value times `factor`."""

    mix = Own(Mix, required=False, allow_null=True)
    purposes = s.ListField(
        child=s.CharField(), required=False, max_length=10, help_text=", ".join(PURPOSES)
    )
    decision_rule = s.SerializerMethodField()

    class Meta:
        model = Limit
        read_only_fields = ("number", "unit", "factor")
        fields = (*read_only_fields, *FIELDS, "decision_rule")

    def get_decision_rule(self, limit: Limit) -> str:
        return decision_rule(limit)


class SpecificationSerializer(s.ModelSerializer):
    limits = LimitSerializer(many=True)

    class Meta:
        model = Specification
        fields = ("version", "note", "created_at", "limits")


class Specifications(WorksView, generics.ListAPIView):
    """Every version, starting with the one in force."""

    serializer_class = SpecificationSerializer
    queryset = Specification.objects.none()

    def get_queryset(self) -> Any:
        return self.project.specifications.prefetch_related("limits")


class SpecificationDetail(WorksView):
    serializer_class = SpecificationSerializer

    def get(self, request: Request, version: int, **ids: int) -> Response:
        """One version."""
        found = get_object_or_404(self.project.specifications, version=version)
        return Response(SpecificationSerializer(found).data)


class LimitView(WorksView):
    serializer_class = LimitSerializer
    queryset = Limit.objects.none()
    pagination_class = None


class Limits(LimitView):
    @extend_schema(responses=LimitSerializer(many=True))
    def get(self, request: Request, **ids: int) -> Response:
        """The limits in force."""
        return Response(LimitSerializer(versions.limits_in_force(self.project), many=True).data)

    @extend_schema(responses={201: LimitSerializer})
    def post(self, request: Request, **ids: int) -> Response:
        """Add a limit, which makes a new version."""
        limit = Limit(**self.given(self.serializer_class))
        versions.save_limit(self.access, limit)
        return Response(LimitSerializer(limit).data, 201)


class LimitDetail(LimitView):
    def get(self, request: Request, number: int, **ids: int) -> Response:
        """A limit in force."""
        return Response(LimitSerializer(versions.limit_numbered(self.project, number)).data)

    def patch(self, request: Request, number: int, **ids: int) -> Response:
        """Change a limit, which makes a new version."""
        limit = versions.limit_numbered(self.project, number)
        for name, value in self.given(self.serializer_class, partial=True).items():
            setattr(limit, name, value)
        versions.save_limit(self.access, limit)
        return Response(LimitSerializer(limit).data)

    def delete(self, request: Request, number: int, **ids: int) -> Response:
        """Remove a limit, which makes a new version."""
        versions.remove_limit(self.access, number)
        return Response(status=204)


class Presets(LimitView):
    @extend_schema(responses=LimitSerializer(many=True))
    def get(self, request: Request, **ids: int) -> Response:
        """Examples to edit and add."""
        limits = [preset_limit(self.project, key) for key in PRESETS]
        return Response(LimitSerializer(limits, many=True).data)
