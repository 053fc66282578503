"""Streams and devices over HTTP. Only the views of streams know a device's token."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import extend_schema
from rest_framework.authentication import SessionAuthentication, TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.accounts.authentication import BearerAuthentication
from roadqa.projects.access import ProjectApiView
from roadqa.projects.models import Project, Role
from roadqa.results.models import Rig
from roadqa.results.rigs.choosing import rigs_for
from roadqa.results.streams import serializers
from roadqa.results.streams.opening import Sender, close_stream, open_stream
from roadqa.results.streams.readers import READERS
from roadqa.uploads.streams.devices import add_device, device_of_token, devices_in, revoke_device
from roadqa.uploads.streams.models import Device, Stream
from roadqa.uploads.streams.protocol import (
    DEVICE_PREFIX,
    MOST_BATCH_BYTES,
    Closing,
    Opening,
    Rebuff,
    Said,
    StreamBatch,
    parsed,
)
from roadqa.uploads.streams.storing import store_batch

REVOKED = "This device's token is unknown or revoked. Make a new one on the project's Live page."


class DeviceAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> Any:
        if not key.startswith(DEVICE_PREFIX):
            return None
        if (device := device_of_token(key)) is None:
            raise AuthenticationFailed(REVOKED)
        return device.made_by, device


class DeviceScheme(OpenApiAuthenticationExtension):
    target_class = DeviceAuthentication
    name = "deviceToken"
    priority = 1

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


def unclosed_streams(project: Project) -> QuerySet[Stream]:
    return project.streams.exclude(state=Stream.State.CLOSED).defer("cursor").order_by("pk")


def streaming_rigs(project: Project, user: Any) -> QuerySet[Rig]:
    return rigs_for(project, user).filter(method__in=READERS)


class StreamView(ProjectApiView):
    authentication_classes = [DeviceAuthentication, BearerAuthentication, SessionAuthentication]
    write_role = Role.TECHNICIAN
    sender: Sender

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if (
            isinstance(request.auth, Device)
            and request.auth.project_id != self.kwargs["project_id"]
        ):
            raise Http404("This token is for another project.")

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.sender = Sender(
            self.access, request.auth if isinstance(request.auth, Device) else None
        )

    def handle_exception(self, exc: Exception) -> Response:
        if not isinstance(exc, Rebuff):
            return super().handle_exception(exc)
        wait = {"Retry-After": str(exc.facts["retry_after_s"])} if exc.status == 429 else {}
        return Response({"error": exc.as_dict()}, exc.status, headers=wait)

    def said(self, kind: type[Said]) -> Said:
        body = self.request.stream
        return parsed(kind, body.read(MOST_BATCH_BYTES + 1) if body else b"")

    def stream(self) -> Stream:
        """A device sees its own alone."""
        streams = self.sender.streams if self.sender.device else self.project.streams.all()
        return get_object_or_404(streams, pk=self.kwargs["stream_id"])


class Streams(StreamView):
    @extend_schema(
        operation_id="projects_streams_live", responses=serializers.LiveStreamsSerializer
    )
    def get(self, request: Request, **ids: int) -> Response:
        """The streams that have not closed, with their provisional results. Not for devices."""
        if self.sender.device:
            raise PermissionDenied("A device's token can only send streams.")
        shown = {"now": timezone.now(), "streams": unclosed_streams(self.project)}
        data = serializers.LiveStreamsSerializer(shown).data
        return Response(data, headers={"Cache-Control": "no-store"})

    @extend_schema(
        request={"application/json": Opening},
        responses=dict.fromkeys((200, 201), serializers.OpenedSerializer),
    )
    def post(self, request: Request, **ids: int) -> Response:
        """Open a stream. A key that was used before gives that stream, with 200."""
        stream, is_new = open_stream(self.sender, self.said(Opening))
        return Response(serializers.OpenedSerializer(stream).data, 201 if is_new else 200)


class OneStream(StreamView):
    @extend_schema(responses=serializers.FullStreamSerializer)
    def get(self, request: Request, **ids: int) -> Response:
        """What has arrived and, once it is closed, the submission that it became."""
        return Response(serializers.FullStreamSerializer(self.stream()).data)


class Batches(StreamView):
    @extend_schema(
        request={"application/json": StreamBatch}, responses=serializers.ReceiptSerializer
    )
    def post(self, request: Request, stream_id: int, **ids: int) -> Response:
        """Store a batch in one's own stream. It may be repeated. On 429, wait for Retry-After."""
        stream = get_object_or_404(self.sender.streams, pk=stream_id)
        return Response(store_batch(stream, self.said(StreamBatch)))


class Close(StreamView):
    @extend_schema(request={"application/json": Closing}, responses=serializers.StreamSerializer)
    def post(self, request: Request, **ids: int) -> Response:
        """Close a stream, which then becomes an ordinary upload. It may be repeated."""
        close_stream(self.stream(), self.said(Closing).batches)
        return Response(serializers.StreamSerializer(self.stream()).data)


class Devices(ProjectApiView):
    read_role = write_role = Role.TECHNICIAN

    @extend_schema(responses=serializers.DeviceSerializer(many=True))
    def get(self, request: Request, **ids: int) -> Response:
        """The devices whose tokens have not been revoked."""
        return Response(serializers.DeviceSerializer(devices_in(self.project), many=True).data)

    @extend_schema(
        request=serializers.NewDeviceSerializer, responses={201: serializers.DeviceTokenSerializer}
    )
    def post(self, request: Request, **ids: int) -> Response:
        """Make a token that can send streams to this project in your name, and nothing else."""
        form = serializers.NewDeviceSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        rig_id = form.validated_data["rig"]
        rig = streaming_rigs(self.project, self.access.user).filter(pk=rig_id).first()
        if rig_id and rig is None:
            raise ValidationError({"rig": "There is no such rig for surveys or drives."})
        device, token = add_device(self.access, form.validated_data["name"], rig)
        data = serializers.DeviceTokenSerializer(device, context={"token": token}).data
        return Response(data, 201, headers={"Cache-Control": "no-store"})


class OneDevice(ProjectApiView):
    read_role = write_role = Role.TECHNICIAN

    @extend_schema(responses={204: None})
    def delete(self, request: Request, device_id: int, **ids: int) -> Response:
        """Revoke its token, and end any socket that it has open."""
        revoke_device(self.access, get_object_or_404(self.project.devices, pk=device_id))
        return Response(status=204)
