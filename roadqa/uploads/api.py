"""Originals over the API: listing, sending small ones in one request, and downloading."""

from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.projects.access import ProjectApiView
from roadqa.projects.models import Role
from roadqa.ui.api import AnyAccept
from roadqa.uploads.models import Upload
from roadqa.uploads.sound import deny_sound_unless, may_have_original
from roadqa.uploads.store import store_stream
from roadqa.uploads.transfers import room_for
from roadqa.web.downloads import opened

# Never the type that the name suggests: a browser must not run an uploaded page.
ORIGINAL_TYPE = "application/octet-stream"


class UploadSerializer(serializers.ModelSerializer[Upload]):
    class Meta:
        model = Upload
        fields = read_only_fields = ["id", "name", "size", "sha256", "created_at"]


class SmallFileSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(allow_empty_file=True, help_text="Up to 30 MB.")


class UploadView(ProjectApiView, generics.GenericAPIView[Upload]):
    queryset = Upload.objects.none()
    serializer_class = UploadSerializer
    lookup_url_kwarg = "upload_id"
    write_role = Role.TECHNICIAN

    def get_queryset(self) -> QuerySet[Upload]:
        return Upload.objects.filter(project=self.project)


class UploadList(UploadView, generics.ListAPIView[Upload]):
    """The project's original files, newest first."""

    filterset_fields = ["sha256", "name"]
    parser_classes = [MultiPartParser]

    @extend_schema(
        request=SmallFileSerializer, responses={200: UploadSerializer, 201: UploadSerializer}
    )
    def post(self, request: Request, **ids: int) -> Response:
        """Store a small file. If the project has the same content, 200 gives that upload."""
        form = SmallFileSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        if len(request.FILES.getlist("file")) > 1:
            raise serializers.ValidationError({"file": "Send each file in a request of its own."})
        file = form.validated_data["file"]
        with room_for(self.project, self.access.user, file.name, file.size):
            upload, created = store_stream(self.project, file.name, file, self.access.user)
        return Response(UploadSerializer(upload).data, status=201 if created else 200)


class UploadDetail(UploadView, generics.RetrieveAPIView[Upload]):
    """One original file's name, size and hash."""


class UploadDownload(AnyAccept, UploadView):
    @extend_schema(responses={(200, ORIGINAL_TYPE): OpenApiTypes.BINARY})
    def get(self, request: Request, **ids: int) -> FileResponse:
        """The original, byte for byte. Viewers are refused one that holds sound."""
        upload = self.get_object()
        deny_sound_unless(may_have_original(self.access, upload))
        file = opened(upload.file, f"{upload.name} is missing from the server. Send it again.")
        return FileResponse(
            file, as_attachment=True, filename=upload.name, content_type=ORIGINAL_TYPE
        )
