"""Checks a place that a person or a program gives, before anything is moved to it."""

from typing import Any

from django.core.exceptions import ValidationError

from roadqa.projects.models import Lane, Project, Site, Source
from roadqa.projects.placing import ON_SITE_M, distance_of
from roadqa.projects.road import road_of
from roadqa.projects.unit_fields import read_station

TAPE_ERROR_M = 0.25
GIVEN_SOURCES = (Source.CHAINAGE, Source.GPS, Source.CLICK)
NO_PLACE: dict[str, Any] = {
    "source": "",
    "wheel_path": "",
    **dict.fromkeys(("site", "lane", "station_m", "distance_m", "offset_m")),
    **dict.fromkeys(("lon", "lat", "accuracy_m")),
}


class RepeatedStation(ValidationError):
    """A station equation makes the station occur at each of `distances_m`."""

    def __init__(self, message: str, site: Site, distances_m: list[float]):
        super().__init__({"distance_m": message})
        self.site, self.distances_m = site, distances_m


def checked_place(project: Project, given: dict[str, Any]) -> dict[str, Any]:
    """Every key of NO_PLACE, for `move_tests`, or for setting on a Placed before `settle`.

    `given` holds any of those keys, and may hold `station` as text. Its site and lane must be
    the project's.
    """
    if not given.get("source"):
        return dict(NO_PLACE)
    lane = given.get("lane")
    site = _site_of(project, given.get("site"), lane)
    shared = {"source": given["source"], "lane": lane, "wheel_path": given.get("wheel_path") or ""}
    if given["source"] == Source.CHAINAGE:
        return NO_PLACE | shared | _chainage(project, site or _only_site(project), given)
    return NO_PLACE | shared | {"site": site} | _fix(given)


def _site_of(project: Project, site: Site | None, lane: Lane | None) -> Site | None:
    if lane is None:
        return site
    if site and lane.carriageway.site_id != site.pk:
        raise ValidationError({"lane": f"{lane} is not a lane of {site}."})
    return site or project.sites.get(pk=lane.carriageway.site_id)


def _only_site(project: Project) -> Site | None:
    """None where there is no road yet: the chainage is kept until one arrives."""
    sites = list(project.sites.all()[:2])
    if len(sites) > 1:
        raise ValidationError({"site": "Choose the site that the chainage is on."})
    return sites[0] if sites else None


def _chainage(project: Project, site: Site | None, given: dict[str, Any]) -> dict[str, Any]:
    station_m, offset_m = _station_m(site or Site(project=project), given), given.get("offset_m")
    if offset_m is not None and abs(offset_m) > ON_SITE_M:
        fault = f"That is over {ON_SITE_M:.0f} m from the centreline. Check the number."
        raise ValidationError({"offset_m": fault})
    distance_m = _distance_m(site, station_m, given.get("distance_m")) if site else None
    if site and given.get("lane") and distance_m is not None and offset_m is not None:
        _check_lane(site, given["lane"], distance_m, offset_m)
    return {"site": site, "station_m": station_m, "distance_m": distance_m, "offset_m": offset_m}


def _check_lane(site: Site, lane: Lane, distance_m: float, offset_m: float) -> None:
    """A form opens with the old lane chosen, which a new offset may have left."""
    road = road_of(site)
    lane_id = road.cross_section.lane_at(distance_m, offset_m, TAPE_ERROR_M)
    if lane_id not in (None, lane.pk):
        fault = f"That offset lies in {road.lanes[lane_id]}, not {lane}. Change one of the two."
        raise ValidationError({"lane": fault})


def _station_m(site: Site, given: dict[str, Any]) -> float:
    if given.get("station_m") is not None:
        return given["station_m"]
    if not given.get("station"):
        raise ValidationError({"station": "Give the chainage."})
    try:
        return read_station(given["station"], site.station_unit)
    except ValidationError as error:
        raise ValidationError({"station": error}) from error


def _distance_m(site: Site, station_m: float, near_m: float | None) -> float:
    try:
        return distance_of(site, station_m, near_m)
    except ValueError as error:
        if distances_m := road_of(site).stationing.distances_at(station_m):
            raise RepeatedStation(str(error), site, distances_m) from error
        raise ValidationError({"station": str(error)}) from error


def _fix(given: dict[str, Any]) -> dict[str, Any]:
    is_gps = given["source"] == Source.GPS
    for name, word in (("lat", "latitude"), ("lon", "longitude")):
        if given.get(name) is None:
            remedy = "" if is_gps else "Click the place on the map, or "
            raise ValidationError({name: f"{remedy}give the {word} in degrees.".capitalize()})
    accuracy_m = given.get("accuracy_m") if is_gps else None
    return {"lon": given["lon"], "lat": given["lat"], "accuracy_m": accuracy_m}
