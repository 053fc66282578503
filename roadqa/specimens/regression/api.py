from dataclasses import asdict, replace
from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.projects.access import ProjectApiView
from roadqa.specimens.regression.fitting import Fit
from roadqa.specimens.regression.layer import PREDICTED, layer_of, layer_study, save_layer_options
from roadqa.specimens.regression.options import OptionsSerializer
from roadqa.specimens.regression.study import Study
from roadqa.specimens.regression.table import pair_rows, pairs_csv

GROUP = OpenApiParameter("group", description="The key of one group. Left out, all the pairs.")
STATISTICS = ("r_squared", "adjusted_r_squared", "residual_sd", "p")


class CoefficientSerializer(s.Serializer):
    value = s.FloatField()
    standard_error = s.FloatField()
    p = s.FloatField()


class LineSerializer(s.Serializer):
    r_squared = s.FloatField()
    adjusted_r_squared = s.FloatField()
    residual_sd = s.FloatField()
    p = s.FloatField(help_text="Of the F test for the whole fit.")
    intercept = CoefficientSerializer()
    slopes = s.DictField(child=CoefficientSerializer(), help_text="By mtd_mm and f8.")
    ranges = s.DictField(child=s.ListField(child=s.FloatField()), help_text="Least and greatest.")


class FitSerializer(s.Serializer):
    key = s.CharField()
    name = s.CharField()
    n = s.IntegerField()
    significant = s.BooleanField(help_text="Whether p is under 0.05.")
    line = LineSerializer(allow_null=True)
    refusal = s.DictField(allow_null=True, help_text="Why there is no line: code and message.")


class UnpairedSerializer(s.Serializer):
    code = s.CharField()
    message = s.CharField()
    count = s.IntegerField()
    tests = s.ListField(child=s.IntegerField())


class RegressionSerializer(s.Serializer):
    options = OptionsSerializer()
    texture = s.CharField(help_text="The source of texture that was used.")
    pair_counts = s.DictField(child=s.IntegerField(), help_text="For each source of texture.")
    mtd_conversion = s.CharField(help_text="Blank unless MTD was worked out from MPD.")
    overall = FitSerializer()
    groups = FitSerializer(many=True)
    unpaired = UnpairedSerializer(many=True)


class PairSerializer(s.Serializer):
    pendulum_test = s.IntegerField()
    pendulum_name = s.CharField()
    pendulum_basis = s.CharField()
    texture_test = s.IntegerField()
    texture_name = s.CharField()
    texture_basis = s.CharField()
    site = s.CharField(allow_null=True)
    station = s.CharField(allow_null=True)
    lane = s.CharField(allow_null=True)
    mix = s.CharField(allow_null=True)
    tested_on = s.DateField(allow_null=True)
    age_years = s.FloatField(allow_null=True)
    match = s.CharField(help_text="test (one sheet row has both), point or distance.")
    gap_m = s.FloatField(allow_null=True)
    days = s.IntegerField(allow_null=True)
    mtd_mm = s.FloatField()
    f8 = s.FloatField(allow_null=True)
    bpn20 = s.FloatField()
    fitted = s.FloatField(allow_null=True)
    residual = s.FloatField(allow_null=True)


class FrictionLayerSerializer(s.Serializer):
    options = OptionsSerializer()
    quantity = s.CharField(allow_null=True, help_text="For the map's API. Null with no relation.")


class StudyView(ProjectApiView):
    def study(self) -> Study:
        mapped = layer_study(self.project)
        return replace(mapped, options=mapped.options.amended(self.request.query_params))

    def fit_in(self, study: Study) -> Fit:
        key = self.request.query_params.get("group", "")
        if (fit := study.fit_of(key)).key != key:
            raise s.ValidationError({"group": "No group has this key under these options."})
        return fit


class Regression(StudyView):
    """BPN20 fitted on texture, overall and in groups."""

    @extend_schema(parameters=[OptionsSerializer], responses=RegressionSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        study = self.study()
        answer = {
            "options": asdict(study.options),
            "texture": study.source.key,
            "pair_counts": {source.key: count for source, count in study.pair_counts.items()},
            "mtd_conversion": study.conversion_note,
            "overall": _fit(study.overall),
            "groups": list(map(_fit, study.groups)),
            "unpaired": [
                vars(each) | {"count": each.count, "tests": each.tests["test"].to_list()}
                for each in study.unpaired
            ],
        }
        return Response(RegressionSerializer(answer).data)


class Pairs(StudyView, generics.GenericAPIView):
    """The pairs behind a regression, with their residuals."""

    filter_backends = []
    serializer_class = PairSerializer

    @extend_schema(parameters=[OptionsSerializer, GROUP], responses=PairSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        fit = self.fit_in(self.study())
        page = self.paginate_queryset(range(fit.n)) or []
        rows = pair_rows(self.project, fit.rows[list(page)])
        return self.get_paginated_response(PairSerializer(rows, many=True).data)


class PairsCsv(StudyView):
    """Every pair, in metric units."""

    @extend_schema(parameters=[OptionsSerializer, GROUP], responses={(200, "text/csv"): str})
    def get(self, request: Request, project_id: int) -> HttpResponse:
        study = self.study()
        return HttpResponse(
            pairs_csv(study, self.fit_in(study)).encode("utf-8-sig"),
            content_type="text/csv; charset=utf-8",
            headers={"Content-Disposition": 'attachment; filename="friction-pairs.csv"'},
        )


class Layer(ProjectApiView):
    """The options behind the map's predicted BPN. Managers change them."""

    @extend_schema(responses=FrictionLayerSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        study = layer_study(self.project)
        quantity = PREDICTED.key if layer_of(study) else None
        return Response({"options": asdict(study.options), "quantity": quantity})

    @extend_schema(request=OptionsSerializer, responses=FrictionLayerSerializer)
    def patch(self, request: Request, project_id: int) -> Response:
        save_layer_options(self.project, layer_study(self.project).options.amended(request.data))
        return self.get(request, project_id)


def _fit(fit: Fit) -> dict[str, Any]:
    line = fit.line and {
        **{name: getattr(fit.line, name) for name in (*STATISTICS, "intercept")},
        "slopes": dict(zip(fit.predictors, fit.line.slopes.values(), strict=True)),
        "ranges": dict(zip(fit.predictors, fit.line.ranges.values(), strict=True)),
    }
    return {
        "key": fit.key,
        "name": fit.label,
        "n": fit.n,
        "significant": fit.is_significant,
        "line": line,
        "refusal": fit.refusal and fit.refusal.as_dict(),
    }
