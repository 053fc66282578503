"""What the API takes. Places are distances along the centreline, or stations as written."""

from typing import Any

from django.core.exceptions import ValidationError
from rest_framework import serializers

from roadqa.projects.models import Lane, Layer, LayerSection, Mix, Site
from roadqa.projects.road import station_label
from roadqa.projects.unit_fields import DistanceField
from roadqa.surveys.models import PavingRecord, PlanItem, PlanRevision, Weighting
from roadqa.surveys.stacks import PRESETS
from roadqa.surveys.stretches import FIRST_DATE, LAST_DATE
from roadqa.ui.serializers import OPTIONAL, Number, Strict, id_field

ENDS = ("from", "to")


class Own(serializers.PrimaryKeyRelatedField):
    """An id within the project."""

    PATHS: dict[Any, str] = {
        Site: "project",
        Mix: "project",
        Layer: "site__project",
        Lane: "carriageway__site__project",
    }

    def __init__(self, model: Any, **options: Any):
        in_range = id_field()
        super().__init__(queryset=model.objects.all(), pk_field=in_range, **options)

    def get_queryset(self) -> Any:
        rows: Any = super().get_queryset()
        return rows.filter(**{self.PATHS[rows.model]: self.context.get("project")})


class Day(serializers.DateField):
    def to_internal_value(self, value: Any) -> Any:
        date = super().to_internal_value(value)
        if not FIRST_DATE <= date <= LAST_DATE:
            raise serializers.ValidationError(f"Check the year, which reads {date.year}.")
        return date


class Stretch(Strict):
    layer = Own(Layer)
    from_m = Number(required=False, help_text="Along the centreline, where the work starts.")
    to_m = Number(required=False)
    from_station = serializers.CharField(
        required=False, help_text="In place of `from_m`: as written, in the project's units."
    )
    to_station = serializers.CharField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        for end in ENDS:
            if (f"{end}_m" in attrs) == (f"{end}_station" in attrs):
                raise ValidationError({f"{end}_m": f"Give either this or {end}_station."})
            if text := attrs.pop(f"{end}_station", ""):
                attrs[f"{end}_m"] = DistanceField(attrs["layer"].site, end).clean(text)
        return attrs

    def to_representation(self, instance: Any) -> dict[str, Any]:
        shown = super().to_representation(instance)
        for end, at_m in zip(ENDS, instance.ends_m, strict=True):
            shown[f"{end}_m"] = at_m
            shown[f"{end}_station"] = station_label(instance.layer.site, at_m, 3)
        return shown


class PavingRecordSerializer(Stretch, serializers.ModelSerializer):
    site = serializers.IntegerField(source="layer.site_id", read_only=True)
    lane = Own(Lane)
    width_m = Number(**OPTIONAL)
    tonnes = Number(**OPTIONAL)
    state = serializers.CharField(read_only=True, help_text="current, corrected or withdrawn.")
    mix = Own(Mix, **OPTIONAL)

    class Meta:
        model = PavingRecord
        read_only_fields = ("state", "reason", "corrects", "submission", "created_at", "ended_at")
        fields = (
            *("id", "site", "date", "work", *Stretch._declared_fields, "lane"),
            *("width_m", "tonnes", "mix", "remarks", *read_only_fields),
        )


class PlanItemSerializer(Stretch, serializers.ModelSerializer):
    site = serializers.IntegerField(source="layer.site_id", read_only=True)
    lane = Own(Lane)

    class Meta:
        model = PlanItem
        read_only_fields = ("revision",)
        fields = (
            "id",
            "revision",
            "site",
            *Stretch._declared_fields,
            "lane",
            "start_on",
            "finish_on",
        )


class LayerSectionSerializer(Stretch, serializers.ModelSerializer):
    lane = Own(Lane, help_text="Null is every lane.", **OPTIONAL)
    width_m = Number(help_text="In each lane, at `from_m`.", **OPTIONAL)
    end_width_m = Number(help_text="At `to_m`, for a taper.", **OPTIONAL)
    thickness_mm = Number(**OPTIONAL)
    density_t_m3 = Number(**OPTIONAL)
    mix = Own(Mix, **OPTIONAL)

    class Meta:
        model = LayerSection
        fields = (
            *("id", "name", *Stretch._declared_fields, "lane", "is_gap"),
            *("width_m", "end_width_m", "thickness_mm", "density_t_m3", "mix"),
        )


class StackLayerSerializer(Strict, serializers.ModelSerializer):
    order = serializers.IntegerField(
        min_value=1, max_value=1000, required=False, help_text="1 is lowest."
    )
    thickness_mm = Number()
    density_t_m3 = Number(required=False)
    extra_width_m = Number(required=False, help_text="Past the outermost lane on each side.")
    mix = Own(Mix, **OPTIONAL)

    class Meta:
        model = Layer
        fields = ("id", "name", "order", "thickness_mm", "density_t_m3", "extra_width_m", "mix")


class StackStartSerializer(Strict):
    preset = serializers.ChoiceField(list(PRESETS), required=False)
    copy_from = Own(Site, required=False)


class WithdrawalSerializer(Strict):
    reason = serializers.CharField(max_length=500)


class PlanRevisionSerializer(Strict, serializers.ModelSerializer):
    effective_on = Day()

    class Meta:
        model = PlanRevision
        read_only_fields = ("number", "created_at")
        fields = ("id", "number", "effective_on", "reason", "created_at")


class WorkCalendarSerializer(Strict):
    weekdays = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=6), help_text="Monday is 0."
    )
    holidays = serializers.ListField(child=Day())
    weighting = serializers.ChoiceField(Weighting.choices)


class ProgressQuerySerializer(serializers.Serializer):
    site = Own(Site, required=False, help_text="Without it, the whole project.")
    on = Day(required=False, help_text="Figures are for the end of this day. Today by default.")
    since = Day(required=False, help_text="The period's first day: by default, the month's.")
    plan = serializers.IntegerField(
        required=False,
        help_text="A revision's number, 0 for the baseline. By default, the one in force.",
    )


class SheetImportSerializer(Strict):
    names = serializers.DictField(
        child=serializers.CharField(),
        required=False,
        source="answers",
        help_text='What unknown names mean, as {"layer:BC": "Binder course"}.',
    )
    skip_faults = serializers.BooleanField(default=False, help_text="Import the sound rows.")
    revise_on = Day(required=False, help_text="A plan goes into a new revision from this date.")
    keep_others = serializers.BooleanField(
        default=False, help_text="A plan's rows are added, and do not replace those of their sites."
    )
