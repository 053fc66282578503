"""Rolled-up results, and a model's agreement with the laboratory."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.coating import validating
from roadqa.coating.api.base import CoatingView
from roadqa.coating.series import MOST_COMPARED, SOURCES, differences, series_of
from roadqa.projects.models import Role
from roadqa.training.models import Validation
from roadqa.ui.serializers import Number, Strict


class SeriesChoiceSerializer(s.Serializer[Any]):
    series = s.ListField(
        child=s.CharField(max_length=16),
        required=False,
        max_length=MOST_COMPARED,
        help_text="Repeat it to compare. Left out, all are listed and none compared.",
    )
    by = s.ChoiceField(list(SOURCES.items()), default="best")


class CoverageIntervalSerializer(s.Serializer[Any]):
    value = s.FloatField()
    low = s.FloatField(allow_null=True, help_text="Of the 95 % interval.")
    high = s.FloatField(allow_null=True)


class RolledUpTraySerializer(s.Serializer[Any]):
    tray = s.IntegerField(source="tray.pk")
    bottle = s.CharField(source="tray.bottle")
    coverage_pct = s.FloatField()
    basis = s.CharField()
    is_by_eye = s.BooleanField()


class ConditioningPointSerializer(s.Serializer[Any]):
    conditioning_h = s.FloatField(allow_null=True)
    coverage_pct = CoverageIntervalSerializer(source="coverage")
    basis = s.CharField(help_text="The weakest among its trays.")
    bottles_pct = s.ListField(child=s.FloatField())
    score_pct = s.FloatField(allow_null=True)
    grade = s.FloatField(allow_null=True)
    reported = s.CharField(help_text="On the procedure's own scale.")
    trays = RolledUpTraySerializer(source="members", many=True)


class CoatingSeriesSerializer(s.Serializer[Any]):
    series = s.CharField(source="key")
    name = s.CharField(source="first.materials")
    procedure = s.CharField(source="first.procedure")
    points = ConditioningPointSerializer(many=True)


class CoatingDifferenceSerializer(s.Serializer[Any]):
    series = s.CharField(source="series.key")
    conditioning_h = s.FloatField(source="point.conditioning_h", allow_null=True)
    points_pct = CoverageIntervalSerializer(help_text="This series minus the first.")
    basis = s.CharField()


class CoatingResultsSerializer(s.Serializer[Any]):
    results = CoatingSeriesSerializer(many=True)
    differences = CoatingDifferenceSerializer(many=True)


class CoatingToleranceSerializer(Strict):
    against = s.ChoiceField([validating.REFERENCE], required=False, help_text="The only reference.")
    tolerance_pct = Number(help_text="The largest RMS error of coverage that you accept.")


class CoatingValidationSerializer(s.ModelSerializer[Validation]):
    class Meta:
        model = Validation
        fields = ["id", "error", "bias", "n", "tolerance", "made_at"]


class CoatingPairSerializer(s.Serializer[Any]):
    tray = s.IntegerField(source="tray.pk")
    automatic_pct = s.FloatField()
    reference_pct = s.FloatField()


class CoatingAgreementSerializer(s.Serializer[Any]):
    version = s.IntegerField(source="version.number")
    bias_pct = s.FloatField(source="overall.bias", default=None)
    rmse_pct = s.FloatField(source="overall.rmse", default=None)
    trays_trained_on = s.IntegerField(source="learnt_count", help_text="They are left out.")
    trays_to_rerun = s.IntegerField(source="outdated_count")
    pairs = CoatingPairSerializer(many=True)
    validation = CoatingValidationSerializer(allow_null=True)


class Results(CoatingView):
    @extend_schema(parameters=[SeriesChoiceSerializer], responses=CoatingResultsSerializer)
    def get(self, request: Request, **ids: int) -> Response:
        """Coverage against time, over bottles, and each chosen result's lead over the first."""
        asked = self.given(SeriesChoiceSerializer, request.query_params)
        keys = asked.get("series") or None
        found = series_of(self.project, keys, asked["by"])
        said = {"results": found, "differences": differences(found) if keys else []}
        return Response(CoatingResultsSerializer(said).data)


class Agreement(CoatingView):
    write_role = Role.MANAGER

    @extend_schema(responses=CoatingAgreementSerializer)
    def get(self, request: Request, **ids: int) -> Response:
        """The model in use against blind estimates, on trays that it never learnt."""
        comparison = validating.Comparison(self.project)
        return Response(CoatingAgreementSerializer(comparison).data)

    @extend_schema(request=CoatingToleranceSerializer, responses={201: CoatingValidationSerializer})
    def post(self, request: Request, **ids: int) -> Response:
        """Validate the model in use, if its error meets the tolerance."""
        said = self.given(CoatingToleranceSerializer)
        validation = validating.validate(self.access, said["tolerance_pct"])
        return Response(CoatingValidationSerializer(validation).data, 201)
