"""Sites, lanes and test points in the API. Lengths and stations are in metres."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from roadqa.projects.models import Carriageway, Direction, Lane, Site
from roadqa.projects.place_serializer import PlaceSerializer, ProjectLane, metres
from roadqa.ui.serializers import Number
from roadqa.workspace.roads.chainage import StatedEquation, stated_equations, stationing_of
from roadqa.workspace.roads.geometry import MOST_DRAWN_POINTS
from roadqa.workspace.roads.lanes import MOST_WIDTHS
from roadqa.workspace.roads.layouts import MOST_LANES_EACH_WAY, LayoutKind, LinePosition

MOST_EQUATIONS = 1000


def pairs(help_text: str, **options: Any) -> serializers.ListField:
    pair = serializers.ListField(child=Number(), min_length=2, max_length=2)
    return serializers.ListField(child=pair, help_text=help_text, **options)


def line(**options: Any) -> serializers.ListField:
    help_text = "Longitude and latitude pairs (WGS 84), in the direction of rising chainage."
    return pairs(help_text, min_length=2, max_length=MOST_DRAWN_POINTS, **options)


def keep_length() -> serializers.BooleanField:
    return serializers.BooleanField(
        default=None,
        allow_null=True,
        help_text="Asked for where a line with no stations differs from a site's stated length. "
        "True keeps the end chainage and spreads the difference; false follows the line.",
    )


class LaneSerializer(serializers.ModelSerializer):
    carriageway = serializers.IntegerField(
        source="carriageway_id", required=False, help_text="The site's first, by default."
    )
    order = serializers.IntegerField(
        required=False, min_value=1, max_value=1000, help_text="1 is nearest the centreline."
    )
    gap_m = metres("Empty space on its inner side.", required=False)
    from_m = metres("Distance along the centreline.", required=False, allow_null=True)
    to_m = metres("Null runs to the end of the site.", required=False, allow_null=True)
    widths = pairs(
        "Pairs of distance and width, interpolated between.", min_length=1, max_length=MOST_WIDTHS
    )

    class Meta:
        model = Lane
        fields = "__all__"


class LaneRemovalSerializer(serializers.Serializer):
    move_to = ProjectLane(required=False, help_text="The lane that takes its tests.")
    leave_without = serializers.BooleanField(
        default=False, help_text="Keep its tests on the site with no lane."
    )


class CarriagewaySerializer(serializers.ModelSerializer):
    lanes = LaneSerializer(many=True, read_only=True)

    class Meta:
        model = Carriageway
        fields = ["id", "name", "lanes"]


class LayoutSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(LayoutKind.choices)
    lanes = serializers.IntegerField(
        default=1, min_value=1, max_value=MOST_LANES_EACH_WAY, help_text="In each direction."
    )
    lane_width_m = Number(required=False)
    shoulder_width_m = Number(required=False)
    inner_shoulder_width_m = Number(required=False, help_text="Of a dual carriageway.")
    median_m = Number(required=False, help_text="Of a dual carriageway.")
    direction = serializers.ChoiceField(Direction.choices, required=False, help_text="If one-way.")
    line_position = serializers.ChoiceField(
        LinePosition.choices, required=False, help_text="Of a one-way road's centreline."
    )


class EquationSerializer(serializers.Serializer):
    back_m = metres()
    ahead_m = metres()
    increasing = serializers.BooleanField(default=True)

    def validate(self, attrs: dict[str, Any]) -> StatedEquation:
        return StatedEquation(**attrs)


class SiteChangeSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=200, required=False)
    start_station_m = metres(required=False)
    end_station_m = metres("Only for a site with no centreline.", required=False)
    equations = serializers.ListField(
        child=EquationSerializer(), required=False, max_length=MOST_EQUATIONS
    )


class NewSiteSerializer(SiteChangeSerializer):
    name = serializers.CharField(max_length=200)
    coordinates = line(required=False)


class SiteSerializer(serializers.ModelSerializer):
    end_station_m = serializers.SerializerMethodField()
    equations = serializers.SerializerMethodField()
    has_centreline = serializers.BooleanField(source="is_mapped")
    carriageways = CarriagewaySerializer(many=True)

    class Meta:
        model = Site
        fields = [
            *("id", "name", "length_m", "start_station_m", "end_station_m", "equations"),
            *("has_centreline", "crs", "foot", "file_name", "carriageways"),
        ]

    def get_end_station_m(self, site: Site) -> float:
        return stationing_of(site).station_at(site.length_m)

    @extend_schema_field(EquationSerializer(many=True))
    def get_equations(self, site: Site) -> Any:
        return [vars(each) for each in stated_equations(stationing_of(site))]


class CentrelineSerializer(serializers.Serializer):
    coordinates = line()
    keep_length = keep_length()


class TestPointSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=100)
    place = PlaceSerializer(source="*", required=False)
    test_count = serializers.IntegerField(read_only=True)
