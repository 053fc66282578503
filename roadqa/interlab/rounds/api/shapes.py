"""What the API takes and gives while a round is planned and run."""

from typing import Any

from rest_framework import serializers as s

from roadqa.interlab.models import Round, RoundItem
from roadqa.interlab.models.rounds import MOST_REPLICATES
from roadqa.interlab.rounds.planning import MOST_HOMOGENEITY_ITEMS, MOST_ITEMS, OFFERED
from roadqa.interlab.rounds.sending import Entry
from roadqa.ui.serializers import Number, Strict, id_field


def number_or_null(**options: Any) -> Number:
    return Number(allow_null=True, required=False, **options)


class RoundItemSerializer(Strict, s.ModelSerializer[RoundItem]):
    quantity = s.CharField(
        required=False, allow_blank=True, help_text=f"{', '.join(OFFERED)}; or give a `label`."
    )
    reading_h = number_or_null()
    replicates = s.IntegerField(read_only=True)
    assigned = number_or_null(help_text="Left out for all but the coordinator until it closes.")
    assigned_uncertainty = number_or_null(help_text="Standard uncertainty. Hidden likewise.")
    sd = number_or_null(help_text="σ for scoring. Hidden likewise.")

    class Meta:
        model = RoundItem
        fields = [
            *("id", "sample", "quantity", "label", "unit", "decimals", "is_grade", "procedure"),
            *("reading_h", "replicates", "photos_only", "photo_of"),
            *("assigned", "assigned_uncertainty", "sd"),
        ]
        read_only_fields = ["photo_of"]

    def to_representation(self, item: RoundItem) -> dict[str, Any]:
        shown = super().to_representation(item)
        if not (item.round.is_closed or self.context.get("can_coordinate")):
            for name in ("assigned", "assigned_uncertainty", "sd"):
                del shown[name]
        return shown


class RoundSerializer(Strict, s.ModelSerializer[Round]):
    deadline = s.DateTimeField(help_text="Give its offset. With none it is UTC.")
    standard = s.CharField(required=False, help_text="iso5725 or e691.")
    state = s.CharField(read_only=True, help_text="draft, open or closed.")
    items = RoundItemSerializer(many=True, read_only=True)

    class Meta:
        model = Round
        fields = [
            *("id", "name", "instructions", "replicates", "deadline", "time_zone", "standard"),
            *("state", "closed_at", "items"),
        ]
        read_only_fields = ["closed_at"]


class RoundEntrySerializer(Strict):
    item = id_field()
    values = s.ListField(child=Number(), required=False, max_length=MOST_REPLICATES)
    tests = s.ListField(child=id_field(), required=False, max_length=MOST_REPLICATES)
    uncertainty = number_or_null(help_text="Expanded, with a coverage factor of 2.")


class RoundSendingSerializer(Strict):
    results = s.ListField(child=RoundEntrySerializer(), max_length=MOST_ITEMS)

    def entries(self) -> list[Entry]:
        self.is_valid(raise_exception=True)
        return [Entry(**each) for each in self.validated_data["results"]]


class RoundResultSerializer(s.Serializer[Any]):
    item = s.IntegerField(source="item_id")
    values = s.ListField(child=s.FloatField())
    uncertainty = s.FloatField(allow_null=True)
    basis = s.CharField()
    source = s.CharField(help_text="typed, tests, link or sheet.")  # type: ignore[assignment]
    sent_at = s.DateTimeField()


class RoundTestSerializer(s.Serializer[Any]):
    id = s.IntegerField()
    name = s.CharField()
    tested_on = s.DateField(allow_null=True)
    value = s.FloatField()
    basis = s.CharField()


class RoundLaboratorySerializer(s.Serializer[Any]):
    id = s.CharField()
    name = s.CharField()
    has_sent = s.BooleanField()
    is_imported = s.BooleanField()
    guest_id = s.IntegerField(allow_null=True)
    has_link = s.BooleanField()


class RoundGuestSerializer(Strict):
    id = s.IntegerField(read_only=True)
    name = s.CharField(max_length=120)
    link = s.CharField(read_only=True, help_text="Shown only now.")


class RoundPhotoSerializer(Strict):
    file = s.FileField()


class RoundSheetSerializer(RoundPhotoSerializer):
    laboratory = s.CharField(help_text="An `id` from laboratories/.")


class RoundFileSerializer(s.Serializer[Any]):
    id = s.IntegerField()
    name = s.CharField()
    is_waiting = s.BooleanField()
    fault = s.CharField()
    note = s.CharField()


class RoundPairsSerializer(Strict):
    results = s.ListField(
        child=s.ListField(child=Number(), min_length=2, max_length=2),
        max_length=MOST_HOMOGENEITY_ITEMS,
    )


class RoundExclusionSerializer(Strict):
    item = id_field()
    code = s.CharField(max_length=8)
    reason = s.CharField(max_length=500)
    is_excluded = s.BooleanField(default=True, help_text="False reinstates the result.")


class RoundActSerializer(s.Serializer[Any]):
    text = s.CharField()
    made_by = s.CharField(source="made_by.name", allow_null=True)
    made_at = s.DateTimeField()


class RoundLinkSerializer(s.Serializer[Any]):
    laboratory = s.CharField()
    round = RoundSerializer()
    received = s.ListField(child=s.IntegerField(), help_text="The items that have results.")
