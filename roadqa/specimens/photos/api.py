"""A day's photos through the API."""

from typing import Any, get_args

from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.jobs.models import Job
from roadqa.projects.access import ProjectApiView
from roadqa.projects.models import Role
from roadqa.results.submissions_api.fields import details_field, settings_field
from roadqa.results.submissions_api.parsing import BoundedJsonParser
from roadqa.results.submissions_api.serializers import (
    ProblemSerializer,
    uploads_named,
)
from roadqa.specimens.photos import sets
from roadqa.specimens.photos.models import Photo, PhotoDrop
from roadqa.specimens.photos.thumbnails import thumbnail_file
from roadqa.ui.serializers import Strict, id_field
from roadqa.uploads.models import Upload
from roadqa.web.downloads import opened
from workers.formats.photo_names import MOST_IN_A_DROP

LONGEST_PATH = 1000


class PhotoFileSerializer(s.Serializer[Any]):
    upload = id_field(help_text="An upload's id.")
    name = s.CharField(
        max_length=LONGEST_PATH,
        required=False,
        help_text="With its folder if that names a test point: TP07/IMG_0412.jpg.",
    )


class DropSettingsSerializer(Strict):
    settings = settings_field(
        default=dict, help_text="Those of `photo`, such as scale_bar_mm, for every set and photo."
    )


class NewDropSerializer(DropSettingsSerializer):
    files = s.ListField(child=PhotoFileSerializer(), min_length=1, max_length=MOST_IN_A_DROP)
    method = s.CharField(
        default="",
        allow_blank=True,
        max_length=30,
        help_text="`coating` for trays. Left out, each is recognised.",
    )
    details = details_field(default=dict, help_text="What holds for all of them, such as the mix.")

    def validate_files(self, files: list[dict[str, Any]]) -> list[tuple[Upload, str]]:
        return uploads_named(self.context["project"], files)


class RegroupingSerializer(Strict):
    photos = s.ListField(child=s.IntegerField(), min_length=1, max_length=MOST_IN_A_DROP)
    how = s.ChoiceField(
        get_args(sets.Regrouping),
        help_text="Make one set of them, analyse each alone, or take them out of their sets.",
    )


class PhotoSerializer(s.ModelSerializer[Photo]):
    problem = ProblemSerializer(allow_null=True, help_text="Why it cannot be read.")
    left_out = s.BooleanField(source="is_left_out", help_text="A person took it out of its set.")

    class Meta:
        model = Photo
        fields = ["id", "upload", "name", "folder", "submission", "problem", "left_out"]


class DropSerializer(s.ModelSerializer[PhotoDrop]):
    state = s.ChoiceField(Job.State.choices, help_text="Of the sorting.")
    problem = ProblemSerializer(source="job.problem", allow_null=True)
    settings = settings_field()
    details = details_field()

    class Meta:
        model = PhotoDrop
        fields = [
            *("id", "state", "problem", "job", "known_count"),
            *("settings", "details", "created_at"),
        ]


class FullDropSerializer(DropSerializer):
    photos = PhotoSerializer(many=True)

    class Meta(DropSerializer.Meta):
        fields = [*DropSerializer.Meta.fields, "photos"]


class DropView(ProjectApiView, generics.GenericAPIView[PhotoDrop]):
    queryset = PhotoDrop.objects.none()
    serializer_class: type[DropSerializer] = FullDropSerializer
    parser_classes = [BoundedJsonParser]
    lookup_url_kwarg = "drop_id"
    write_role = Role.TECHNICIAN

    def get_queryset(self) -> QuerySet[PhotoDrop]:
        return self.project.photo_drops.select_related("job")


class Drops(DropView, generics.ListAPIView[PhotoDrop]):
    """Batches of photos, newest first."""

    serializer_class = DropSerializer

    @extend_schema(request=NewDropSerializer, responses={201: FullDropSerializer})
    def post(self, request: Request, **ids: int) -> Response:
        """Have uploaded photos sorted into sets, and each set and lone photo analysed.

        A photo that the project already has is never counted twice.
        """
        drop = sets.add_drop(self.project, self.access.user, **self.given(NewDropSerializer))
        return Response(FullDropSerializer(drop).data, status=201)


class Drop(DropView, generics.RetrieveAPIView[PhotoDrop]):
    """Once its `state` is `succeeded`, each photo names its submission or its problem."""

    @extend_schema(request=DropSettingsSerializer)
    def patch(self, request: Request, **ids: int) -> Response:
        """Change settings for the whole batch, and analyse again what that affects."""
        sets.amend_drop(self.get_object(), self.access.user, **self.given(DropSettingsSerializer))
        return Response(FullDropSerializer(self.get_object()).data)


class Regroup(DropView):
    @extend_schema(request=RegroupingSerializer)
    def post(self, request: Request, **ids: int) -> Response:
        """Split or merge sets, or leave photos out. What this replaces is retracted."""
        drop, given = self.get_object(), self.given(RegroupingSerializer)
        sets.regroup(drop, self.access.user, given["photos"], given["how"])
        return Response(FullDropSerializer(drop).data)


class Thumbnail(ProjectApiView):
    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, request: Request, project_id: int, upload_id: int) -> FileResponse:
        """A small copy of a photo that has been analysed or sorted, without its EXIF."""
        upload = get_object_or_404(self.project.uploads, pk=upload_id)
        stream = opened(thumbnail_file(upload), "That upload has no thumbnail.")
        kept = {"Cache-Control": "private, max-age=3600"}
        return FileResponse(
            stream, filename="thumbnail.jpg", content_type="image/jpeg", headers=kept
        )
