"""Blind entry, photos of bare aggregate and grade trees through the API."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.coating import bare, recording, trees
from roadqa.coating.api.base import CoatingView
from roadqa.coating.models import BarePhoto, GradeTree
from roadqa.coating.models.tray import MOST_OPERATORS
from roadqa.coating.procedures import PROCEDURES
from roadqa.projects.models import Role
from roadqa.results.submissions_api.serializers import NamedUploadSerializer, uploads_named
from roadqa.ui.serializers import Strict
from roadqa.uploads.store import plain_name


class BlindEntrySerializer(Strict):
    blind_operators = s.IntegerField(
        min_value=0,
        max_value=MOST_OPERATORS,
        help_text="A new photo's figures are held back until this many have given their estimate.",
    )
    procedures = s.ListField(child=s.DictField(), read_only=True)


class NewBarePhotoSerializer(Strict):
    aggregate = s.CharField(max_length=100)
    files = s.ListField(child=NamedUploadSerializer(), min_length=1, max_length=1)

    def get_fields(self) -> dict[str, s.Field]:
        # As an attribute, `source` would hide the field's own.
        source = s.CharField(max_length=100, default="", allow_blank=True)
        return super().get_fields() | {"source": source}

    def validate_files(self, files: list[dict[str, Any]]) -> Any:
        return uploads_named(self.context["project"], files)


class BarePhotoSerializer(s.ModelSerializer[BarePhoto]):
    class Meta:
        model = BarePhoto
        fields = ["id", "aggregate", "source", "upload", "name", "made_at"]


class GradeTreeSerializer(s.ModelSerializer[GradeTree]):
    class Meta:
        model = GradeTree
        fields = ["number", "is_in_use", "tree", "facts", "made_at"]


class TreeChoiceSerializer(Strict):
    number = s.IntegerField(
        min_value=1, max_value=2**31, allow_null=True, help_text="Null for the default cut-offs."
    )


class Settings(CoatingView):
    write_role = Role.MANAGER

    @extend_schema(responses=BlindEntrySerializer)
    def get(self, request: Request, **ids: int) -> Response:
        procedures = [
            {"key": key, "label": it.label, "caveat": it.caveat, "ratings": it.scale.ratings}
            for key, it in PROCEDURES.items()
        ]
        operators = recording.blind_operators(self.project)
        return Response({"blind_operators": operators, "procedures": procedures})

    @extend_schema(request=BlindEntrySerializer, responses=BlindEntrySerializer)
    def put(self, request: Request, **ids: int) -> Response:
        operators = self.given(BlindEntrySerializer)["blind_operators"]
        recording.set_blind_operators(self.project, operators)
        return self.get(request)


class BarePhotos(CoatingView):
    @extend_schema(responses=BarePhotoSerializer(many=True))
    def get(self, request: Request, **ids: int) -> Response:
        return Response(BarePhotoSerializer(self.project.bare_photos.all(), many=True).data)

    @extend_schema(request=NewBarePhotoSerializer, responses={201: BarePhotoSerializer})
    def post(self, request: Request, **ids: int) -> Response:
        """Keep a photo of an uncoated aggregate, and read that aggregate's trays again."""
        said = self.given(NewBarePhotoSerializer)
        [(upload, name)] = said["files"]
        names = (said["aggregate"], said["source"])
        photo = bare.keep_bare_photo(
            self.project, self.access.user, *names, upload, plain_name(name)
        )
        return Response(BarePhotoSerializer(photo).data, 201)


class OneBarePhoto(CoatingView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, photo_id: int, **ids: int) -> Response:
        photo = get_object_or_404(self.project.bare_photos, pk=photo_id)
        bare.remove_bare_photo(photo, self.access.user)
        return Response(status=204)


class Trees(CoatingView):
    write_role = Role.MANAGER

    @extend_schema(responses=GradeTreeSerializer(many=True))
    def get(self, request: Request, **ids: int) -> Response:
        """The organisation's grade trees, newest first."""
        found = trees.trees_of(self.project.organisation)
        return Response(GradeTreeSerializer(found, many=True).data)

    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request, **ids: int) -> Response:
        """Start a job that fits a tree to the confirmed grades. The answer holds its `job`."""
        return Response({"job": trees.start_fit(self.access).pk}, 202)

    @extend_schema(request=TreeChoiceSerializer, responses=GradeTreeSerializer(many=True))
    def put(self, request: Request, **ids: int) -> Response:
        """Choose the tree in use, and grade this project's unconfirmed trays by it."""
        trees.use_tree(self.access, self.given(TreeChoiceSerializer)["number"])
        return self.get(request)
