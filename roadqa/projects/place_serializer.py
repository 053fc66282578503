"""A place in the API. The serializer's context holds the `project`."""

from typing import Any

from rest_framework import serializers

from roadqa.projects.models import Lane, Site, Source, WheelPath
from roadqa.projects.place_input import checked_place
from roadqa.projects.unit_fields import LARGEST_STATION_M
from roadqa.ui.serializers import Number


class ProjectSite(serializers.PrimaryKeyRelatedField):
    def __init__(self, **options: Any):
        super().__init__(
            queryset=Site.objects.none(), pk_field=serializers.IntegerField(), **options
        )

    def get_queryset(self) -> Any:
        return self.context["project"].sites.all()


class ProjectLane(serializers.PrimaryKeyRelatedField):
    def __init__(self, **options: Any):
        super().__init__(
            queryset=Lane.objects.none(), pk_field=serializers.IntegerField(), **options
        )

    def get_queryset(self) -> Any:
        lanes = Lane.objects.filter(carriageway__site__project=self.context["project"])
        return lanes.select_related("carriageway")


def metres(help_text: str = "", least: float = -LARGEST_STATION_M, **options: Any) -> Number:
    most = LARGEST_STATION_M
    return Number(help_text=help_text or None, min_value=least, max_value=most, **options)


def _optional(limit: float, help_text: str, least: float | None = None) -> Number:
    least = -limit if least is None else least
    return Number(
        required=False, allow_null=True, min_value=least, max_value=limit, help_text=help_text
    )


class PlaceSerializer(serializers.Serializer):
    """A place is given whole: a chainage, or a longitude and latitude. An empty one clears it."""

    # The declared fields are taken off the class, so this does not hide Field.source.
    source = serializers.ChoiceField(  # type: ignore[assignment]
        Source.choices,
        required=False,
        allow_blank=True,
        help_text="Left out, it is `chainage` with a station and `gps` with coordinates.",
    )
    site = ProjectSite(required=False, allow_null=True)
    lane = ProjectLane(required=False, allow_null=True)
    wheel_path = serializers.ChoiceField(WheelPath.choices, required=False, allow_blank=True)
    station = serializers.CharField(
        required=False,
        write_only=True,
        max_length=80,
        help_text="In place of `station_m`: as written in the project's units, such as 1+234.5.",
    )
    station_m = _optional(LARGEST_STATION_M, "The chainage in metres.")
    distance_m = _optional(
        LARGEST_STATION_M,
        "From the start of the centreline. As input, it chooses where a station occurs twice.",
    )
    offset_m = _optional(1000, "Positive to the right, looking up-chainage.")
    lon = _optional(180, "WGS 84 degrees.")
    lat = _optional(90, "WGS 84 degrees.")
    accuracy_m = _optional(100_000, "Of a GPS fix.", least=0)
    place_note = serializers.CharField(read_only=True, help_text="Why the place is incomplete.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Gives what `PlaceForm.place_fields` gives."""
        source = attrs.get("source") or _implied_source(attrs)
        if source == Source.POINT:
            raise serializers.ValidationError({"source": "Use chainage, gps or click."})
        return checked_place(self.context["project"], attrs | {"source": source})


def _implied_source(attrs: dict[str, Any]) -> str:
    given = {name for name, value in attrs.items() if value not in (None, "")}
    has_station, has_fix = given & {"station", "station_m"}, given & {"lon", "lat"}
    if has_station and has_fix:
        fault = "Both a chainage and coordinates were given. Say which of them counts."
        raise serializers.ValidationError({"source": fault})
    return Source.GPS if has_fix else Source.CHAINAGE if given else ""
