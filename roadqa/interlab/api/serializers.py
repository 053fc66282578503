"""What the pool's API takes and gives."""

from typing import Any

from rest_framework import serializers

from roadqa.interlab.contributing import MOST_CHOSEN, state_of
from roadqa.interlab.models import Contribution
from roadqa.ui.serializers import Strict, id_field


def _texts(*names: str, **options: Any) -> dict[str, serializers.Field]:
    return {name: serializers.CharField(**options) for name in names}


def _numbers(*names: str) -> dict[str, serializers.Field]:
    return {name: serializers.FloatField(allow_null=True) for name in names}


def _counts(*names: str) -> dict[str, serializers.Field]:
    return {name: serializers.IntegerField() for name in names}


def _shape(name: str, /, **parts: serializers.Field) -> type[serializers.Serializer]:
    """For the schema, of answers that are built as plain dictionaries."""
    return type(name, (serializers.Serializer,), parts)


class NewConsortium(Strict):
    name = serializers.CharField(max_length=150)
    description = serializers.CharField(max_length=2000, required=False, allow_blank=True)
    laboratory = serializers.IntegerField(help_text="The id of an organisation that you own.")


class ConsortiumChange(Strict):
    name = serializers.CharField(max_length=150, required=False)
    description = serializers.CharField(max_length=2000, required=False, allow_blank=True)


class ConsortiumSeat(serializers.Serializer):
    id = serializers.IntegerField(source="consortium_id")
    name = serializers.CharField(source="consortium.name")
    description = serializers.CharField(source="consortium.description")
    is_sample = serializers.BooleanField(source="consortium.is_sample")
    laboratory = serializers.IntegerField(
        source="organisation_id", help_text="In several, choose with ?laboratory= on any address."
    )
    code = serializers.CharField(help_text="Your own. Nobody else is told whose it is.")
    is_coordinator = serializers.BooleanField()


class Joining(Strict):
    secret = serializers.CharField(help_text="The last part of the joining link.")
    laboratory = serializers.IntegerField(help_text="The id of an organisation that you own.")


class ConsortiumMember(Strict):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(source="organisation.name", read_only=True)
    is_coordinator = serializers.BooleanField()


class ConsortiumLink(Strict):
    id = serializers.IntegerField(read_only=True)
    made_for = serializers.CharField(max_length=150, required=False, allow_blank=True)
    expires_at = serializers.DateTimeField(read_only=True)
    address = serializers.CharField(read_only=True, required=False, help_text="Given only once.")


class Sharing(Strict):
    is_named = serializers.BooleanField(default=False, help_text="Otherwise under your code.")
    with_images = serializers.BooleanField(default=False)


class ChosenResults(Sharing):
    results = serializers.ListField(child=serializers.CharField(), max_length=MOST_CHOSEN)


class PoolImport(Sharing):
    file = serializers.FileField(required=False)
    upload = id_field(required=False)
    procedure = serializers.CharField(
        max_length=100, default="", help_text="For rows that name none."
    )


class PoolWithdrawal(Strict):
    records = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        max_length=1000,
        help_text="All, if left out.",
    )


class OwnContribution(serializers.ModelSerializer):
    id = serializers.UUIDField(source="uid")
    state = serializers.SerializerMethodField()

    class Meta:
        model = Contribution
        fields = (
            *("id", "state", "is_named", "with_images", "file_name", "problem", "notes", "faults"),
            *("fault_count", "duplicate_count", "record_count", "made_at"),
        )

    def get_state(self, contribution: Contribution) -> str:
        return state_of(contribution).value


class ListEntryName(Strict):
    name = serializers.CharField(max_length=100)


class ListMerge(ListEntryName):
    into = serializers.CharField(max_length=100, allow_null=True, help_text="Null undoes a merge.")


class SharedTraining(Strict):
    settings = serializers.DictField(default=dict, help_text="As for `roadqa train coating`.")


_OPTIONAL: dict[str, Any] = {"required": False, "allow_blank": True, "max_length": 500}
_MATERIALS = ("aggregate", "source", "binder", "additive", "procedure")
PoolFilters = _shape(
    "PoolFilters",
    q=serializers.CharField(help_text="Words that must all be in a record's names.", **_OPTIONAL),
    **_texts(*_MATERIALS, "shown_as", "protocol", "treatment", **_OPTIONAL),
    **_texts("scale", "method", "basis", **_OPTIONAL),
    year_from=serializers.IntegerField(required=False, min_value=1900, max_value=2100),
    year_to=serializers.IntegerField(required=False, min_value=1900, max_value=2100),
    mine=serializers.BooleanField(required=False),
    with_images=serializers.BooleanField(required=False),
)
PooledRecord = _shape(
    "PooledRecord",
    **_texts("record", "laboratory", *_MATERIALS, "scale", "method", "basis", "model_version"),
    **_texts("rating", "protocol", "treatment"),
    **_numbers("additive_pct", "conditioning_h", "coverage_pct", "grade"),
    year=serializers.IntegerField(allow_null=True),
    **{name: serializers.BooleanField() for name in ("has_images", "has_labels", "is_mine")},
)
PooledRecords = _shape(
    "PooledRecords",
    **_counts("count"),
    **_texts("next", "previous", allow_null=True),
    results=PooledRecord(many=True),
)
OfferedResult = _shape(
    "OfferedResult",
    **_texts("key", "name", "materials", "protocol", "basis"),
    **_counts("project", "test"),
    **_numbers("coverage_pct"),
    has_images=serializers.BooleanField(),
)
ListEntry = _shape(
    "ListEntry",
    **_texts("name"),
    **_counts("records"),
    merged=serializers.ListField(child=serializers.CharField()),
)
ConsortiumModel = _shape(
    "ConsortiumModel",
    **_counts("number"),
    **_texts("state", "problem", "architecture"),
    **_numbers("progress"),
    figures=serializers.DictField(child=serializers.FloatField()),
    limits=serializers.ListField(child=serializers.CharField()),
)
ModelTaken = _shape("ModelTaken", **_counts("project", "job"))


def _comparison(name: str, **parts: serializers.Field) -> type[serializers.Serializer]:
    counted = {
        it: serializers.DictField(child=serializers.IntegerField())
        for it in ("protocols", "treatments")
    }
    grades = serializers.DictField(child=serializers.FloatField())
    return _shape(
        name, **_texts("protocol", "treatment", "unit"), grades=grades, **counted, **parts
    )


def _spread(*more: str) -> dict[str, serializers.Field]:
    return _counts("n") | _numbers("mean", "sd", "least", "most", *more)


_QUARTILES = ("lower_quartile", "median", "upper_quartile")
_Summary = _shape("PoolSummary", **_spread(*_QUARTILES))
PoolMatrix = _comparison(
    "PoolMatrix",
    cells=_shape(
        "PoolCell",
        **_texts("aggregate", "binder"),
        **_texts("source", allow_null=True),
        **_spread("my_mean"),
        **_counts("laboratories", "my_n"),
    )(many=True),
)
PoolDistribution = _comparison(
    "PoolDistribution",
    all=_Summary(allow_null=True),
    mine=_Summary(allow_null=True),
    bins=_shape("PoolBin", **_numbers("value"), **_counts("n", "my_n"))(many=True),
    laboratories=_shape(
        "PoolLaboratory",
        **_texts("laboratory"),
        **_spread(*_QUARTILES),
        is_mine=serializers.BooleanField(),
    )(many=True),
)
PoolEffects = _comparison(
    "PoolEffects",
    effects=_shape(
        "PoolEffect",
        **_texts("treatment"),
        **_counts("pairs", "laboratories"),
        **_numbers("mean_without", "mean_with", "gain", "lower", "upper"),
    )(many=True),
    unpaired=serializers.ListField(child=serializers.CharField()),
)
