"""What every map in a project draws beneath its own layers."""

from functools import partial
from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from roadqa.projects.access import ProjectApiView
from roadqa.results.queries.selection import ids
from roadqa.web.shared_answers import shared_response
from roadqa.workspace.map.roads import Roads

# Winding roads take about 6 kB a kilometre in detail.
MOST_IN_DETAIL_M = 100_000
KEPT_S = 24 * 3600


def _numbers(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField(), help_text=help_text)


class DrawnLineSerializer(serializers.Serializer):
    distance_m = _numbers("Along the centreline. Interpolate the other lists between these.")
    lon = _numbers("Runs on past ±180° rather than jumping.")
    lat = _numbers("Degrees.")
    right_lon = _numbers("The change in longitude for each metre of offset to the right.")
    right_lat = _numbers("The change in latitude for each metre of offset to the right.")


class DrawnLaneSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    kind = serializers.CharField()
    direction = serializers.CharField()
    distance_m = _numbers("From the lane's start to its end.")
    left_m = _numbers("The offset of its left edge, looking up-station.")
    right_m = _numbers("The offset of its right edge.")


class DrawnSiteSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    revision = serializers.UUIDField()
    length_m = serializers.FloatField()
    station_unit = serializers.CharField()
    station_unit_m = serializers.FloatField()
    stations = serializers.ListField(
        child=_numbers("First distance, last distance, first station, and 1 or -1 as it runs.")
    )
    is_rough = serializers.BooleanField(help_text="Its line is good to 5 m only.")
    line = DrawnLineSerializer(allow_null=True)
    lanes = DrawnLaneSerializer(many=True)


class DrawnRoadsSerializer(serializers.Serializer):
    units = serializers.CharField()
    basemap = serializers.DictField(child=serializers.CharField(), allow_null=True)
    basemap_settings = serializers.CharField(allow_null=True, help_text="For administrators.")
    sites = DrawnSiteSerializer(many=True)


class RoadsWanted(serializers.Serializer):
    site = ids("Only these sites.")
    rough = serializers.BooleanField(
        default=False, help_text="Allows lines good to 5 m, if there are over 100 km of them."
    )
    v = serializers.CharField(required=False, help_text="From a page. Lets its browser keep this.")


class DrawnRoads(ProjectApiView):
    """The project's sites, simplified to 3 cm for drawing, and the basemap if one is on."""

    @extend_schema(parameters=[RoadsWanted], responses=DrawnRoadsSerializer)
    def get(self, request: Request, **kwargs: Any) -> HttpResponse:
        given = self.given(RoadsWanted, request.query_params)
        roads = Roads.seen_by(self.access, given.get("site"))
        is_rough = given["rough"] and sum(it.length_m for it in roads.sites) > MOST_IN_DETAIL_M
        key, written = ("roads", roads.version, is_rough), partial(roads.as_json, is_rough)
        response = shared_response(request, key, written, "application/json")
        if given.get("v") == roads.version:
            response["Cache-Control"] = f"private, max-age={KEPT_S}"
        return response
