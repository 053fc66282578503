"""A move in the API. Its validated data is what `move_test` takes."""

from typing import Any

from rest_framework import serializers

from roadqa.projects.models import Direction, Site, Source
from roadqa.projects.place_input import NO_PLACE
from roadqa.projects.place_serializer import PlaceSerializer, metres
from roadqa.results.models import Test
from roadqa.results.records.moving import MOST_MARKERS, marker_at
from roadqa.ui.serializers import Strict

ROAD_FIELDS = {"site", "lane", "wheel_path"}
POSITION_FIELDS = {"station", *NO_PLACE} - ROAD_FIELDS
SHAPE_FIELDS: dict[str, set[str]] = {
    Test.Shape.POINT: {*ROAD_FIELDS, *POSITION_FIELDS, "point"},
    Test.Shape.RUN: {*ROAD_FIELDS, *POSITION_FIELDS, "direction", "markers"},
    Test.Shape.SECTIONS: {*ROAD_FIELDS, "direction"},
}


class MarkerSerializer(Strict):
    run_m = metres("The odometer's distance from the file's first sample.", least=0)
    station = serializers.CharField(required=False, max_length=80, help_text="Such as 1+234.5.")
    station_m = metres("In place of `station`.", required=False)
    distance_m = metres("Chooses where `station_m` occurs twice.", required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("station" in attrs) == ("station_m" in attrs):
            raise serializers.ValidationError("Give each marker either station or station_m.")
        return attrs


class PointPlaceSerializer(Strict, PlaceSerializer):
    """A chainage, coordinates, or a test point's name alone."""

    point = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=100,
        help_text="A test point's name. Alone it gives the place; a new one takes the test's.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        point = attrs.pop("point", "")
        if point and attrs in ({}, {"source": Source.POINT}):
            return NO_PLACE | {"source": Source.POINT, "point": point}
        return super().validate(attrs) | {"point": point}


class MoveSerializer(PointPlaceSerializer):
    """A chainage or coordinates replace the whole place, with its lane, test point and markers.

    Without them only the fields that are named change. `{"source": ""}` clears the place.
    """

    direction = serializers.ChoiceField(Direction.choices, required=False)
    markers = serializers.ListField(
        child=MarkerSerializer(), required=False, max_length=MOST_MARKERS
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        test: Test = self.context["test"]
        _require_fit(test, attrs)
        extra = {name: attrs.pop(name) for name in ("direction", "markers") if name in attrs}
        fields: dict[str, Any]
        if attrs.keys() & POSITION_FIELDS or attrs.get("point"):
            fields = super().validate(attrs) | {"markers": []} | extra
        else:
            fields = self._partial(test, attrs) | extra
        if fields.get("markers"):
            site = fields.get("site") or test.site or Site(project=test.project)
            fields["markers"] = [_marker(test, site, marker) for marker in fields["markers"]]
        return fields

    def _partial(self, test: Test, attrs: dict[str, Any]) -> dict[str, Any]:
        if lane := attrs.get("lane"):
            attrs.setdefault("site", test.project.sites.get(pk=lane.carriageway.site_id))
        if "point" in attrs and test.source == Source.POINT:
            raise serializers.ValidationError({"point": "Give it a place of its own instead."})
        return attrs


def _require_fit(test: Test, attrs: dict[str, Any]) -> None:
    allowed = SHAPE_FIELDS[test.shape]
    if not attrs or attrs.keys() - allowed:
        fault = f"A test of shape “{test.shape}” is moved with: {', '.join(sorted(allowed))}."
        raise serializers.ValidationError(fault)


def _marker(test: Test, site: Site, given: dict[str, Any]) -> dict[str, float]:
    if site.pk is None:
        raise serializers.ValidationError({"site": "Name the site that the markers are on."})
    if "station" in given:
        return marker_at(test, site, given["run_m"], given["station"])
    return dict(given)
