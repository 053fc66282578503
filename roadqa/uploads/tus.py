"""The tus 1.0 protocol (tus.io), with its creation and termination extensions."""

import base64
import re
from typing import IO, Any, cast
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import APIException, ParseError, UnsupportedMediaType
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.projects.access import ProjectApiView
from roadqa.projects.models import Role
from roadqa.uploads.models import Transfer
from roadqa.uploads.transfers import append, end_transfer, received_bytes, start_transfer

VERSION = "1.0.0"
CHUNK_TYPE = "application/offset+octet-stream"


def _header(name: str, kind: type, description: str, **where: Any) -> OpenApiParameter:
    return OpenApiParameter(name, kind, OpenApiParameter.HEADER, description=description, **where)


RESUMABLE = _header("Tus-Resumable", str, VERSION, required=True)
FINISHED = _header("RoadQA-Upload", int, "The upload's id, once it is whole.", response=True)


class WrongVersion(APIException):
    status_code = 412
    default_code = "tus_version"
    default_detail = f"Send the header Tus-Resumable: {VERSION}."


class TusView(ProjectApiView):
    read_role = write_role = Role.TECHNICIAN

    @property
    def default_response_headers(self) -> dict[str, str]:
        tus = {"Tus-Resumable": VERSION, "Tus-Version": VERSION, "Cache-Control": "no-store"}
        return {**super().default_response_headers, **tus}

    def check_version(self) -> None:
        if self.request.headers.get("Tus-Resumable") != VERSION:
            raise WrongVersion

    def options(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Response:
        limit = str(settings.MAX_UPLOAD_BYTES)
        headers = {"Tus-Extension": "creation,termination", "Tus-Max-Size": limit}
        return Response(status=204, headers=headers)


class TransferStart(TusView):
    @extend_schema(
        request=None,
        responses={201: None},
        parameters=[
            RESUMABLE,
            _header("Upload-Length", int, "The file's size in bytes.", required=True),
            _header("Upload-Metadata", str, "`filename`, a space, and the name in Base64."),
            _header("Location", str, "Where to send the bytes.", response=True),
            FINISHED,
        ],
    )
    def post(self, request: Request, project_id: int) -> Response:
        """Start a resumable upload of up to 2 GB with the tus 1.0 protocol."""
        self.check_version()
        name = _file_name(request.headers.get("Upload-Metadata", ""))
        size = _byte_count(request, "Upload-Length")
        transfer = start_transfer(self.project, self.access.user, name, size)
        location = reverse("api-transfer", args=[project_id, transfer.pk])
        return _standing(transfer, received_bytes(transfer), 201, Location=location)


class TransferDetail(TusView):
    def transfer(self, transfer_id: UUID) -> Transfer:
        own = Transfer.objects.filter(project=self.project, user=self.access.user)
        transfer = get_object_or_404(own, pk=transfer_id)
        self.check_version()
        return transfer

    def head(self, request: Request, project_id: int, transfer_id: UUID) -> Response:
        transfer = self.transfer(transfer_id)
        return _standing(transfer, received_bytes(transfer), 200)

    @extend_schema(
        request={CHUNK_TYPE: OpenApiTypes.BINARY},
        responses={204: None},
        parameters=[
            RESUMABLE,
            _header("Upload-Offset", int, "Where in the file this chunk starts.", required=True),
            FINISHED,
        ],
    )
    def patch(self, request: Request, project_id: int, transfer_id: UUID) -> Response:
        """Send the next chunk, best 8 MiB. HEAD gives the `Upload-Offset` to go on from."""
        transfer = self.transfer(transfer_id)
        offset = _byte_count(request, "Upload-Offset")
        if "Transfer-Encoding" in request.headers:
            raise ParseError("Send each chunk with a Content-Length.")
        length = int(request.headers.get("Content-Length") or 0)
        if length and request.content_type != CHUNK_TYPE:
            raise UnsupportedMediaType(request.content_type, f"Send chunks as {CHUNK_TYPE}.")
        received = append(transfer, offset, cast(IO[bytes], request.stream), length)
        return _standing(transfer, received, 204)

    @extend_schema(responses={204: None}, parameters=[RESUMABLE])
    def delete(self, request: Request, project_id: int, transfer_id: UUID) -> Response:
        """Give up a transfer and discard what has arrived."""
        end_transfer(self.transfer(transfer_id))
        return Response(status=204)


def _standing(transfer: Transfer, received: int, status: int, **headers: str) -> Response:
    headers |= {"Upload-Offset": str(received), "Upload-Length": str(transfer.size)}
    headers["Upload-Metadata"] = f"filename {base64.b64encode(transfer.name.encode()).decode()}"
    if transfer.upload_id is not None:
        headers["RoadQA-Upload"] = str(transfer.upload_id)
    return Response(status=status, headers=headers)


def _byte_count(request: Request, header: str) -> int:
    text = request.headers.get(header, "")
    if not re.fullmatch(r"[0-9]{1,30}", text):
        raise ParseError(f"The header {header} must be a whole number of bytes.")
    return int(text)


def _file_name(metadata: str) -> str:
    pairs = dict(pair.strip().partition(" ")[::2] for pair in metadata.split(","))
    try:
        return base64.b64decode(pairs.get("filename", ""), validate=True).decode()
    except ValueError:
        raise ParseError("The filename in Upload-Metadata must be UTF-8 in Base64.") from None
