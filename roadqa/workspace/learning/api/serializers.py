from typing import Any

from rest_framework import serializers

from roadqa.jobs.api import JobSerializer
from roadqa.training.models import Comparison, DataSet, ModelVersion, Promotion, Run, Validation
from roadqa.training.runs import seconds_left
from roadqa.ui.serializers import Strict
from roadqa.workspace.learning.cards import basis_of, visible_card

Plain = serializers.Serializer[Any]
LARGEST_ID = 2**31 - 1


def number_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=LARGEST_ID, **options)


class TrainableSerializer(Plain):
    method = serializers.CharField()
    title = serializers.CharField()
    in_use = serializers.IntegerField(allow_null=True, help_text="A version's number.")
    metrics = serializers.ListField(child=serializers.DictField())
    settings = serializers.DictField(help_text="The JSON Schema of a run's settings.")


class ModelValidationSerializer(serializers.ModelSerializer[Validation]):
    """Its context may hold those that have `lapsed`."""

    made_by = serializers.StringRelatedField[Any]()
    has_lapsed = serializers.SerializerMethodField(help_text="A test behind it is retracted.")

    class Meta:
        model = Validation
        fields = read_only_fields = [
            *("id", "model_hash", "quantity", "unit", "error", "bias", "n", "tolerance"),
            *("correction", "made_by", "made_at", "withdrawn_at", "has_lapsed"),
        ]

    def get_has_lapsed(self, validation: Validation) -> bool:
        return validation in self.context.get("lapsed", ())


class ModelVersionSerializer(serializers.ModelSerializer[ModelVersion]):
    """Its context holds `access`, and the `standing` validations."""

    basis = serializers.SerializerMethodField()
    simulated = serializers.BooleanField(source="card.data.simulated", read_only=True)
    figures = serializers.DictField(source="card.evaluation.overall", read_only=True)

    class Meta:
        model = ModelVersion
        fields = ["number", "sha256", "origin", "basis", "simulated", "figures", "created_at"]

    def get_basis(self, version: ModelVersion) -> str:
        return basis_of(self.context["standing"].get(version.sha256))


class ModelCardSerializer(ModelVersionSerializer):
    card = serializers.SerializerMethodField()

    class Meta(ModelVersionSerializer.Meta):
        fields = [*ModelVersionSerializer.Meta.fields, "card"]

    def get_card(self, version: ModelVersion) -> dict[str, Any]:
        card = visible_card(self.context["access"], version)
        return card.model_dump(mode="json", exclude={"sources"})


class PromotionSerializer(serializers.ModelSerializer[Promotion]):
    version = serializers.SerializerMethodField()
    made_by = serializers.StringRelatedField[Any]()

    class Meta:
        model = Promotion
        fields = read_only_fields = ["action", "version", "made_by", "made_at"]

    def get_version(self, promotion: Promotion) -> int:
        return promotion.version.number if promotion.version else 0


class OfferSerializer(Plain):
    name = serializers.CharField()
    title = serializers.CharField(source="candidate.label")
    project = serializers.IntegerField(source="project.pk")
    test = serializers.IntegerField(source="candidate.test_id")
    group = serializers.CharField(source="example.group")
    tags = serializers.DictField(source="example.tags")
    by_default = serializers.BooleanField()


class NewDataSetSerializer(Strict):
    name = serializers.CharField(max_length=200, allow_blank=True, default="")
    examples = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="Names from `examples/`. Left out, it is all that are offered by default.",
    )


class DataSetSerializer(serializers.ModelSerializer[DataSet]):
    class Meta:
        model = DataSet
        fields = read_only_fields = ["id", "name", "count", "project_ids", "created_at"]


class NewRunSerializer(Strict):
    data_set = number_field()
    settings = serializers.DictField(default=dict)
    start = number_field(required=False, help_text="The number of a version to start from.")


class TrainingRunSerializer(serializers.ModelSerializer[Run]):
    job = JobSerializer(read_only=True)
    start = serializers.IntegerField(source="start.number", allow_null=True, read_only=True)
    version = serializers.IntegerField(source="version.number", allow_null=True, read_only=True)
    seconds_left = serializers.SerializerMethodField()

    class Meta:
        model = Run
        fields = read_only_fields = [
            *("id", "data_set", "settings", "start", "job", "curve", "seconds_left", "version"),
        ]

    def get_seconds_left(self, run: Run) -> float | None:
        return seconds_left(run)


class NewComparisonSerializer(Strict):
    versions = serializers.ListField(child=number_field(), max_length=100)


class ComparisonSerializer(serializers.ModelSerializer[Comparison]):
    versions = serializers.ListField(source="numbers", child=number_field(), read_only=True)
    job = JobSerializer(read_only=True)

    class Meta:
        model = Comparison
        fields = read_only_fields = ["id", "versions", "job"]


class ComparisonResultSerializer(ComparisonSerializer):
    class Meta(ComparisonSerializer.Meta):
        fields = read_only_fields = [*ComparisonSerializer.Meta.fields, "evaluations"]


class ModelImportSerializer(Strict):
    upload = number_field(help_text="The id of the model's file among the project's uploads.")


class RerunCountSerializer(Plain):
    uploads = serializers.IntegerField()
