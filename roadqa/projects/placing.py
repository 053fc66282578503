"""Works out the rest of a place from what was given: a fix, a click or a chainage."""

from collections.abc import Iterable
from typing import TypeVar

from roadqa.projects.models import Lane, Placed, Site, Source
from roadqa.projects.names import name_words
from roadqa.projects.road import Road, road_of, station_range
from workers.geometry.stations import format_station

PLACE_FIELDS = (
    "source",
    "accuracy_m",
    "lon",
    "lat",
    "site",
    "lane",
    "wheel_path",
    "distance_m",
    "station_m",
    "offset_m",
    "place_note",
)
# Wider than any carriageway. A fix further out than this is not on that road.
ON_SITE_M = 50.0
PAST_THE_END_M = 1.0
# What a phone or a hand-held receiver gives, for a fix that does not say.
USUAL_GPS_ACCURACY_M = 5.0

Named = TypeVar("Named")


def settle(placed: Placed, sites: Iterable[Site]) -> None:
    """Fills in `placed` without saving it. What cannot be worked out goes in its `place_note`."""
    placed.place_note = ""
    if placed.source in (Source.GPS, Source.CLICK):
        _settle_fix(placed, [placed.site] if placed.site else sites)
    elif placed.source == Source.CHAINAGE:
        _settle_chainage(placed)


def copy_place(origin: Placed, target: Placed) -> None:
    for name in PLACE_FIELDS:
        setattr(target, name, getattr(origin, name))


def accuracy_of(placed: Placed) -> float:
    if placed.accuracy_m is not None:
        return placed.accuracy_m
    return USUAL_GPS_ACCURACY_M if placed.source == Source.GPS else 0.0


def _settle_fix(placed: Placed, sites: Iterable[Site]) -> None:
    placed.distance_m = placed.station_m = placed.offset_m = None
    near = sorted(filter(None, (_beside(site, placed) for site in sites)), key=lambda hit: hit[0])
    if not near:
        placed.place_note = f"It is not within {ON_SITE_M:.0f} m of a site's centreline."
    elif len(near) > 1 and near[1][0] - near[0][0] < accuracy_of(placed):
        placed.place_note = f"The fix cannot tell {near[0][1]} from {near[1][1]}. Choose the site."
    else:
        _, site, distance_m, offset_m = near[0]
        road = road_of(site)
        placed.site, placed.distance_m, placed.offset_m = site, distance_m, offset_m
        placed.station_m = road.stationing.station_at(distance_m)
        _infer_lane(placed, road)


def _beside(site: Site, placed: Placed) -> tuple[float, Site, float, float] | None:
    centreline = road_of(site).centreline
    if centreline is None or placed.lon is None or placed.lat is None:
        return None
    distance_m, offset_m = map(float, centreline.locate(placed.lon, placed.lat))
    on_line_m = min(max(distance_m, 0.0), site.length_m)
    if abs(offset_m) > ON_SITE_M or abs(distance_m - on_line_m) > (
        PAST_THE_END_M + accuracy_of(placed)
    ):
        return None
    return abs(offset_m), site, on_line_m, offset_m


def _settle_chainage(placed: Placed) -> None:
    near_m = placed.distance_m
    placed.distance_m = placed.lon = placed.lat = None
    if placed.site is None or placed.station_m is None:
        placed.place_note = "It has a chainage but no site. Choose the site."
        return
    if abs(placed.offset_m or 0) > ON_SITE_M:
        placed.place_note = f"Its offset is over {ON_SITE_M:.0f} m, off the road. Check the unit."
        return
    try:
        placed.distance_m = distance_of(placed.site, placed.station_m, near_m)
    except ValueError as error:
        placed.place_note = str(error)
        return
    road = road_of(placed.site)
    _infer_lane(placed, road)
    if road.centreline:
        lon, lat = road.centreline.position(placed.distance_m, drawn_offset_m(placed, road))
        placed.lon, placed.lat = float(lon), float(lat)


def distance_of(site: Site, station_m: float, near_m: float | None = None) -> float:
    """Raises ValueError, with words for the user, unless the station names one place."""
    stationing = road_of(site).stationing
    distances = stationing.distances_at(station_m)
    if len(distances) == 1:
        return distances[0]
    if distances and near_m is not None:
        return min(distances, key=lambda distance_m: abs(distance_m - near_m))
    station = format_station(station_m, site.station_unit)
    if distances:
        raise ValueError(
            f"{station} occurs {len(distances)} times on {site}, because of a station equation. "
            "Say which is meant."
        )
    span = station_range(stationing, site.station_unit)
    gaps = " with a station equation between" if site.equations else ""
    raise ValueError(f"{station} is not on {site}, which runs from {span}{gaps}.")


def _infer_lane(placed: Placed, road: Road) -> None:
    if placed.lane_id is None and placed.distance_m is not None and placed.offset_m is not None:
        lane_id = road.cross_section.lane_at(
            placed.distance_m, placed.offset_m, accuracy_of(placed)
        )
        placed.lane = road.lanes[lane_id] if lane_id else None


def drawn_offset_m(placed: Placed, road: Road) -> float:
    if placed.offset_m is not None or placed.lane_id is None:
        return placed.offset_m or 0.0
    return road.cross_section.path_offset(placed.lane_id, placed.wheel_path, placed.distance_m or 0)


def site_named(name: str, sites: Iterable[Site]) -> Site | None:
    """By the whole name, or by its start: M3 finds "M3_RS - CL" if it finds nothing else."""
    words, known = name_words(name), {name_words(site.name): site for site in sites}
    return known.get(words) or _only(
        site for its_words, site in known.items() if its_words[: len(words)] == words
    )


def lane_named(site: Site, name: str, direction: str = "") -> Lane | None:
    """By name, or else by travel direction where only one lane runs that way."""
    lanes = road_of(site).lanes.values()
    words = _without_lane_word(name)
    named = [lane for lane in lanes if name and _without_lane_word(lane.name) == words]
    if len(named) == 1:
        return named[0]
    if not named and words in ((), ("1",)):
        named = [lane for lane in lanes if lane.kind == Lane.Kind.LANE]
    return _only(lane for lane in named if direction in ("", lane.direction))


def _without_lane_word(name: str) -> tuple[str, ...]:
    return tuple(word for word in name_words(name) if word not in ("lane", ""))


def _only(candidates: Iterable[Named]) -> Named | None:
    found = list(candidates)
    return found[0] if len(found) == 1 else None
