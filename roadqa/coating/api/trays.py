"""The test record through the API."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import generics
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.coating import recording
from roadqa.coating.api.base import CoatingView, trays_of
from roadqa.coating.models import Estimate, Tray
from roadqa.coating.models.tray import LONGEST_H, MOST_OPERATORS, RECORD_FIELDS
from roadqa.coating.procedures import procedure_choices
from roadqa.results.records.api.serializers import DescriptionSerializer
from roadqa.results.submissions_api.serializers import NamedUploadSerializer, uploads_named
from roadqa.ui.serializers import Number, Strict
from roadqa.uploads.models import Upload
from roadqa.uploads.store import plain_name
from workers.coating.spec import MOST_LIGHTS


def _text(longest: int = 100, **options: Any) -> s.CharField:
    return s.CharField(max_length=longest, required=False, allow_blank=True, **options)


def _number(most: float) -> Number:
    return Number(min_value=0, max_value=most, required=False, allow_null=True)


class TrayRecordSerializer(DescriptionSerializer):
    sample = _text(help_text="Keeps apart two results on the same materials.")
    aggregate = _text()
    binder = _text()
    additive = _text()
    additive_pct = _number(100)
    procedure = s.ChoiceField(procedure_choices(), required=False, allow_blank=True)
    conditioning_h = _number(LONGEST_H)
    bottle = _text(30)

    class Meta(DescriptionSerializer.Meta):
        fields = (*DescriptionSerializer.Meta.fields, *(n for n in RECORD_FIELDS if n != "source"))

    def get_fields(self) -> dict[str, s.Field]:
        # As an attribute, `source` would hide the field's own.
        return super().get_fields() | {"source": _text(help_text="The quarry or pit.")}


class NewTraySerializer(TrayRecordSerializer):
    held_for = s.IntegerField(
        min_value=0,
        max_value=MOST_OPERATORS,
        default=0,
        help_text="No figure is shown until this many operators have given their estimate.",
    )

    class Meta(TrayRecordSerializer.Meta):
        fields = (*TrayRecordSerializer.Meta.fields, "held_for")


class NewEstimateSerializer(Strict):
    operator = s.CharField(max_length=100, required=False, help_text="Left out, your own name.")
    coverage_pct = _number(100)
    rating = _text(30, help_text="One of the procedure's `ratings`.")


class EstimateSerializer(s.ModelSerializer[Estimate]):
    class Meta:
        model = Estimate
        fields = ["id", "operator", "coverage_pct", "rating", "is_blind", "made_at", "withdrawn_at"]


class TraySerializer(s.ModelSerializer[Tray]):
    id = s.IntegerField(source="pk", help_text="The same as its test's.")
    name = s.CharField(source="test.name")
    state = s.CharField(source="test.analysis.state")
    submission = s.IntegerField(source="test.submission_id", allow_null=True)
    values = s.DictField(source="test.analysis.values", child=s.FloatField())
    bases = s.DictField(source="test.analysis.bases", child=s.CharField())
    is_confirmed = s.BooleanField(source="confirmed_id")
    estimates = s.SerializerMethodField(help_text="Their figures are null while it is held.")

    class Meta:
        model = Tray
        fields = [
            *("id", "name", "state", "submission", *RECORD_FIELDS, "series"),
            *("held_for", "is_confirmed", "values", "bases", "estimates"),
        ]

    @extend_schema_field(EstimateSerializer(many=True))
    def get_estimates(self, tray: Tray) -> list[Any]:
        hidden = {"coverage_pct": None, "rating": None} if tray.is_held else {}
        return [{**EstimateSerializer(each).data, **hidden} for each in tray.estimates.all()]


class TrayPhotosSerializer(Strict):
    files = s.ListField(
        child=NamedUploadSerializer(),
        min_length=1,
        max_length=MOST_LIGHTS,
        help_text="One photo, or one for each light.",
    )

    def validate_files(self, files: list[dict[str, Any]]) -> list[tuple[Upload, str]]:
        named = uploads_named(self.context["project"], files)
        return list({upload: plain_name(name) for upload, name in named}.items())


class TrayView(CoatingView):
    def answer(self, tray: Tray, status: int = 200) -> Response:
        return Response(TraySerializer(trays_of(self.project).get(pk=tray.pk)).data, status)


class Trays(TrayView, generics.ListAPIView[Tray]):
    """Coating tests, newest first. Each is one bottle or replicate at one time."""

    queryset = Tray.objects.none()
    serializer_class = TraySerializer

    def get_queryset(self) -> QuerySet[Tray]:
        return trays_of(self.project)

    @extend_schema(request=NewTraySerializer, responses={201: TraySerializer})
    def post(self, request: Request, **ids: int) -> Response:
        """Record a test that has no photo, or none yet."""
        said = self.given(NewTraySerializer)
        tray = recording.record_tray(self.project, self.access.user, said, said["held_for"])
        return self.answer(tray, 201)


class OneTray(TrayView):
    @extend_schema(responses=TraySerializer)
    def get(self, request: Request, **ids: int) -> Response:
        return self.answer(self.tray())

    @extend_schema(request=TrayRecordSerializer, responses=TraySerializer)
    def patch(self, request: Request, **ids: int) -> Response:
        """Describe it. Trays with the same sample, materials and procedure roll up together."""
        tray = self.tray()
        recording.describe_trays([tray], self.access.user, self.given(TrayRecordSerializer))
        return self.answer(tray)


class Photos(TrayView):
    @extend_schema(request=TrayPhotosSerializer, responses=TraySerializer)
    def post(self, request: Request, **ids: int) -> Response:
        """Give a recorded test its photos. Its `submission` then tells how the analysis goes."""
        tray = self.tray()
        recording.add_photos(tray, self.access.user, **self.given(TrayPhotosSerializer))
        return self.answer(tray)


class Estimates(TrayView):
    @extend_schema(request=NewEstimateSerializer, responses={201: TraySerializer})
    def post(self, request: Request, **ids: int) -> Response:
        """Add an operator's own estimate. It is blind if no automatic figure has been shown."""
        tray, user = self.tray(), self.access.user
        said = {"operator": str(user)[:100], **self.given(NewEstimateSerializer)}
        recording.add_estimate(tray, user, **said)
        return self.answer(tray, 201)


class Withdraw(TrayView):
    @extend_schema(request=None, responses=TraySerializer)
    def post(self, request: Request, estimate_id: int, **ids: int) -> Response:
        """Stop counting an estimate. It stays on the record."""
        tray = self.tray()
        estimate = get_object_or_404(tray.estimates, pk=estimate_id)
        recording.withdraw_estimate(estimate, self.access.user)
        return self.answer(tray)


class Show(TrayView):
    @extend_schema(request=None, responses=TraySerializer)
    def post(self, request: Request, **ids: int) -> Response:
        """End blind entry without the remaining estimates. The history says who did."""
        tray = self.tray()
        recording.show_figures(tray, self.access.user)
        return self.answer(tray)
