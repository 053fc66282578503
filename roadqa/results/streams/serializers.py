from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from roadqa.results.registry import METHODS
from roadqa.results.streams.opening import settings_of
from roadqa.results.submissions_api.serializers import (
    MethodQuantitySerializer,
    SubmittedSerializer,
)
from roadqa.ui.serializers import Strict, id_field
from roadqa.uploads.streams.models import Device, Stream
from roadqa.uploads.streams.storing import missing_numbers


class StreamSerializer(serializers.ModelSerializer[Stream]):
    method = serializers.CharField(source="opening.method")
    state = serializers.CharField(help_text="open, closing or closed.")
    next = serializers.IntegerField(source="next_number", help_text="After the highest stored.")
    missing_count = serializers.IntegerField()

    class Meta:
        model = Stream
        fields = ["id", "name", "method", "state", "next", "missing_count", "was_abandoned"]


class LiveStreamSerializer(StreamSerializer):
    provisional = serializers.DictField(
        source="live", help_text="Metric results so far. They are never counted or exported."
    )

    class Meta(StreamSerializer.Meta):
        fields = [*StreamSerializer.Meta.fields, "heard_at", "provisional"]


class LiveStreamsSerializer(serializers.Serializer[Any]):
    now = serializers.DateTimeField()
    streams = LiveStreamSerializer(many=True)


class OpenedSerializer(StreamSerializer):
    settings = serializers.SerializerMethodField(help_text="Its own, over those of its rig.")

    class Meta(StreamSerializer.Meta):
        fields = [*StreamSerializer.Meta.fields, "settings"]

    def get_settings(self, stream: Stream) -> dict[str, Any]:
        return settings_of(stream)


class FullStreamSerializer(StreamSerializer):
    missing = serializers.SerializerMethodField(help_text="The first numbers that have not come.")
    submission = serializers.SerializerMethodField(help_text="Once it is closed, unless empty.")
    quantities = serializers.SerializerMethodField()

    class Meta(StreamSerializer.Meta):
        fields = [*StreamSerializer.Meta.fields, "missing", "submission", "quantities"]

    def get_missing(self, stream: Stream) -> list[int]:
        return missing_numbers(stream, stream.next_number)

    @extend_schema_field(SubmittedSerializer(allow_null=True))
    def get_submission(self, stream: Stream) -> Any:
        context = {"duplicate": stream.is_duplicate}
        return stream.submission and SubmittedSerializer(stream.submission, context=context).data

    @extend_schema_field(MethodQuantitySerializer(many=True))
    def get_quantities(self, stream: Stream) -> Any:
        quantities = METHODS[stream.opening.method].spec.quantities
        return MethodQuantitySerializer(quantities, many=True).data


class ReceiptSerializer(serializers.Serializer[Any]):
    stored = serializers.IntegerField(help_text="The number of the batch, which is on the disk.")
    repeated = serializers.BooleanField()


class NewDeviceSerializer(Strict):
    name = serializers.CharField(max_length=100)
    rig = id_field(allow_null=True, default=None)


class DeviceSerializer(serializers.ModelSerializer[Device]):
    class Meta:
        model = Device
        fields = ["id", "name", "rig", "made_at"]


class DeviceTokenSerializer(DeviceSerializer):
    token = serializers.SerializerMethodField(help_text="Shown only now.")

    class Meta(DeviceSerializer.Meta):
        fields = [*DeviceSerializer.Meta.fields, "token"]

    def get_token(self, device: Device) -> str:
        return self.context["token"]
