from typing import Any

from django.urls import reverse
from rest_framework import serializers

from roadqa.projects.models import Lane, Layer
from roadqa.results.models import Test
from roadqa.results.records.api.moves import PointPlaceSerializer
from roadqa.specimens.typed.api import ReadingSerializer
from roadqa.surveys.api.serializers import Own
from roadqa.surveys.models import PavingRecord
from roadqa.ui.serializers import Strict
from roadqa.uploads.models import Upload
from roadqa.workspace.field.models import FieldEntry
from roadqa.workspace.map.api import DrawnSiteSerializer
from workers.texture.photoset.spec import FEWEST_PHOTOS, MOST_PHOTOS

KINDS = {"reading", "photos", "extent"}
MOST_LANES = 50


class OwnUpload(Own):
    PATHS = {Upload: "project"}


class FieldExtentSerializer(Strict):
    layer = Own(Layer)
    lanes = serializers.ListField(child=Own(Lane), min_length=1, max_length=MOST_LANES)
    work = serializers.ChoiceField(PavingRecord.Work.choices, default=PavingRecord.Work.LAID)
    start = PointPlaceSerializer()
    end = PointPlaceSerializer()

    def validate_lanes(self, lanes: list[Lane]) -> list[Lane]:
        return list(dict.fromkeys(lanes))


class FieldKeySerializer(serializers.Serializer):
    key = serializers.UUIDField(help_text="Made by the sender. One key is recorded only once.")
    person = serializers.IntegerField(help_text="Who made the entry. It must be who sends it.")


class FieldEntrySerializer(Strict, FieldKeySerializer):
    """One of a reading, a photoset or a layer's extent."""

    captured_at = serializers.DateTimeField(help_text="Gives the date, in the project's time zone.")
    place = PointPlaceSerializer(required=False)
    target = serializers.CharField(required=False, max_length=50, help_text="Its id in the kit.")
    purpose = serializers.ChoiceField(
        Test.Purpose.choices, required=False, help_text="Of a test. A contractor's is control."
    )
    reading = ReadingSerializer(required=False)
    photos = serializers.ListField(
        child=OwnUpload(Upload), required=False, min_length=FEWEST_PHOTOS, max_length=MOST_PHOTOS
    )
    extent = FieldExtentSerializer(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs.keys() & KINDS) != 1:
            raise serializers.ValidationError("Give one of reading, photos and extent.")
        return attrs

    def validate_photos(self, uploads: list[Upload]) -> list[Upload]:
        """A camera that has frozen gives one picture twice. The analysis says if too few remain."""
        return list(dict.fromkeys(uploads))


class FieldReceiptSerializer(serializers.ModelSerializer[FieldEntry]):
    url = serializers.SerializerMethodField(help_text="The page of what it became.")
    problem = serializers.SerializerMethodField(help_text="Why a photoset got no result.")
    is_analysing = serializers.SerializerMethodField()

    class Meta:
        model = FieldEntry
        fields = read_only_fields = (
            *("key", "captured_at", "summary", "test", "submission"),
            *("url", "problem", "is_analysing"),
        )

    def get_url(self, entry: FieldEntry) -> str:
        if entry.test_id:
            return reverse("test", args=[entry.project_id, entry.test_id])
        if entry.submission_id:
            return reverse("submission", args=[entry.project_id, entry.submission_id])
        return f"{reverse('project-map', args=[entry.project_id])}progress/"

    def get_problem(self, entry: FieldEntry) -> str:
        return entry.submission.problem.get("message", "") if entry.submission else ""

    def get_is_analysing(self, entry: FieldEntry) -> bool:
        return bool(entry.submission and entry.submission.job and entry.submission.job.is_active)


class FieldStandingSerializer(serializers.Serializer):
    person = serializers.IntegerField()
    person_name = serializers.CharField()
    purpose = serializers.CharField(help_text="What the caller's tests take if they state none.")
    csrf = serializers.CharField(help_text="For a browser's session.")
    tested = serializers.ListField(child=serializers.CharField(), help_text="Ids of targets.")
    receipts = FieldReceiptSerializer(many=True, help_text="The caller's latest entries.")


class FieldKitSerializer(serializers.Serializer):
    name = serializers.CharField()
    units = serializers.CharField()
    reading_units = serializers.DictField(help_text="Each is metric as zero + step × the number.")
    rules = serializers.DictField(help_text="What a reading and a place are checked by.")
    sites = DrawnSiteSerializer(many=True)
    layers = serializers.ListField(child=serializers.DictField())
    targets = serializers.ListField(child=serializers.DictField(), help_text="Test locations.")
