"""Tests in the API. Values and distances are metric. The context holds the `project`."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from roadqa.projects.models import Mix
from roadqa.projects.placing import PLACE_FIELDS
from roadqa.results.editing import DESCRIPTION_FIELDS
from roadqa.results.models import Analysis, Change, Test
from roadqa.results.records.evidence import artefact_url
from roadqa.results.records.facts import odometer_errors_pct, start_label
from roadqa.results.records.forms import PLAUSIBLE_DATE
from roadqa.ui.serializers import Strict

STATES = f"One of {', '.join(Analysis.State.values)}."


class ProjectMix(serializers.PrimaryKeyRelatedField):
    def get_queryset(self) -> QuerySet[Mix]:
        return self.context["project"].mixes.all()


class DescriptionSerializer(Strict, serializers.ModelSerializer):
    mix = ProjectMix(
        queryset=Mix.objects.none(),
        pk_field=serializers.IntegerField(),
        required=False,
        allow_null=True,
    )

    class Meta:
        model = Test
        fields: tuple[str, ...] = DESCRIPTION_FIELDS
        extra_kwargs = {
            "name": {"required": False},
            "tested_on": {"validators": [PLAUSIBLE_DATE]},
            "laid_on": {"validators": [PLAUSIBLE_DATE]},
        }


class AnalysisSerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text=STATES)
    created_by = serializers.CharField(allow_null=True)
    artefacts = serializers.SerializerMethodField(help_text="Each file's name and address.")

    class Meta:
        model = Analysis
        fields = (
            *("id", "state", "method", "method_version", "input_hashes", "model_hash"),
            *("settings", "inferred", "values", "bases", "notes", "warnings", "raw", "artefacts"),
            *("created_by", "created_at"),
        )

    def get_artefacts(self, analysis: Analysis) -> dict[str, str]:
        return {name: artefact_url(analysis.test, analysis, name) for name in analysis.artefacts}


class ChangeSerializer(serializers.ModelSerializer):
    made_by = serializers.CharField(allow_null=True)

    class Meta:
        model = Change
        fields = ("action", "fields", "reason", "made_by", "made_at")


class TestSerializer(serializers.ModelSerializer):
    state = serializers.CharField(source="analysis.state", help_text=STATES)
    values = serializers.DictField(source="analysis.values", child=serializers.FloatField())
    bases = serializers.DictField(source="analysis.bases", child=serializers.CharField())
    notes = serializers.DictField(source="analysis.notes", child=serializers.CharField())
    point = serializers.CharField(source="test_point", allow_null=True)
    station = serializers.SerializerMethodField(help_text="As written in the project's units.")
    surface_age_days = serializers.IntegerField(allow_null=True)

    class Meta:
        model = Test
        fields: tuple[str, ...] = (
            *("id", "method", "shape", "state", "values", "bases", "notes", "submission"),
            *(*DESCRIPTION_FIELDS, "organisation", "surface_age_days"),
            *("review_state", "retest_of"),
            *(*PLACE_FIELDS, "station", "test_point", "point", "direction", "markers"),
            "created_at",
        )

    def get_station(self, test: Test) -> str:
        return start_label(test)


class FullTestSerializer(TestSerializer):
    odometer_errors_pct = serializers.SerializerMethodField(
        help_text="How much too long a stretched run's odometer reads, from marker to marker."
    )
    analyses = serializers.SerializerMethodField(help_text="The latest first.")
    history = serializers.SerializerMethodField(help_text="The latest first.")

    class Meta:
        model = Test
        fields = (*TestSerializer.Meta.fields, "odometer_errors_pct", "analyses", "history")

    def get_odometer_errors_pct(self, test: Test) -> list[float]:
        return odometer_errors_pct(test)

    @extend_schema_field(AnalysisSerializer(many=True))
    def get_analyses(self, test: Test) -> Any:
        return AnalysisSerializer(test.analyses.select_related("created_by"), many=True).data

    @extend_schema_field(ChangeSerializer(many=True))
    def get_history(self, test: Test) -> Any:
        return ChangeSerializer(test.history.select_related("made_by"), many=True).data


class RetractionSerializer(Strict):
    reason = serializers.CharField(max_length=2000)
