"""Agreement with sand patches, and the validation that rests on it."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.projects.access import ProjectApiView
from roadqa.projects.models import Project
from roadqa.specimens.photos import validating
from roadqa.specimens.photos.comparing import Comparison
from roadqa.training.models import Validation
from roadqa.ui.serializers import Strict

VERSION: dict[str, Any] = {
    "min_value": 0,
    "max_value": 2**31,
    "default": None,
    "help_text": "Of the photo model. Left out, the one in use.",
}


class SubjectSerializer(s.Serializer[Any]):
    of = s.ChoiceField(["photo", "photoset"], default="photo")
    version = s.IntegerField(**VERSION)


class ToleranceSerializer(Strict):
    tolerance_mm = s.FloatField(help_text="The largest RMS error of MTD that you accept.")
    version = s.IntegerField(**VERSION)


class AgreementSerializer(s.Serializer[Any]):
    n = s.IntegerField()
    bias_mm = s.FloatField(source="bias", help_text="Photo minus sand patch.")
    rmse_mm = s.FloatField(source="rmse")
    r = s.FloatField(allow_null=True)
    limits_mm = s.ListField(source="limits", child=s.FloatField(), allow_null=True)


class CalibrationSerializer(s.Serializer[Any]):
    points = s.IntegerField(source="groups")
    intercept_mm = s.FloatField(source="intercept")
    slope = s.FloatField()
    left_out_bias_mm = s.FloatField(source="left_out_bias")
    left_out_rmse_mm = s.FloatField(source="left_out_rmse")
    guessing_rmse_mm = s.FloatField(source="guessing_rmse", help_text="Of guessing the mean.")


class PhotoPairSerializer(s.Serializer[Any]):
    point = s.CharField()
    mix = s.CharField()
    test = s.IntegerField()
    sand_patch_test = s.IntegerField()
    mtd_mm = s.FloatField(help_text="Never corrected.")
    sand_patch_mm = s.FloatField()


class PhotoValidationSerializer(s.ModelSerializer[Validation]):
    class Meta:
        model = Validation
        fields = ["id", "error", "bias", "n", "tolerance", "correction", "made_at"]


class PhotoComparisonSerializer(s.Serializer[Any]):
    version = s.IntegerField(source="version.number", default=None)
    overall = AgreementSerializer(allow_null=True)
    by_mix = s.DictField(source="agreement_by_mix", child=AgreementSerializer())
    calibration = CalibrationSerializer(allow_null=True)
    points_trained_on = s.IntegerField(source="learnt_count", help_text="They are left out.")
    pairs = PhotoPairSerializer(many=True)
    validation = s.SerializerMethodField()

    def get_validation(self, comparison: Comparison) -> dict[str, Any] | None:
        validation = validating.validation_of(comparison)
        return None if validation is None else PhotoValidationSerializer(validation).data


def comparison_of(project: Project, of: str, version: int | None) -> Comparison | None:
    if of == "photoset":
        return Comparison(project, of)
    return validating.model_comparison(project, version)


class PhotoAgreement(ProjectApiView):
    @extend_schema(parameters=[SubjectSerializer], responses=PhotoComparisonSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """MTD from photos or photosets against the sand patches at the same test points."""
        asked = self.given(SubjectSerializer, request.query_params)
        if (comparison := comparison_of(self.project, **asked)) is None:
            raise NotFound("There is no such version of the photo model.")
        return Response(PhotoComparisonSerializer(comparison).data)


class Validate(ProjectApiView):
    @extend_schema(request=ToleranceSerializer, responses={201: PhotoValidationSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Validate the photo model, if its error on left-out test points meets the tolerance."""
        given = self.given(ToleranceSerializer)
        validation = validating.validate(self.access, given["tolerance_mm"], given["version"])
        return Response(PhotoValidationSerializer(validation).data, status=201)
