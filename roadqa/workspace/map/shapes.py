"""A site reduced to what a browser needs to draw it at any scale.

The browser gets the line, its normals and the lanes' edges, and builds surfaces and chainage
ticks only for the stretch in view.
"""

from functools import lru_cache
from typing import Any

import numpy as np
import shapely

from roadqa.projects.models import Site
from roadqa.projects.road import Road, road_of
from workers.geometry.centreline import Centreline
from workers.geometry.cross_section import CrossSection
from workers.geometry.units import METRES_PER_DEGREE, METRES_PER_UNIT

TOLERANCE_M, ROUGH_TOLERANCE_M = 0.03, 5.0
# Parallels this far out keep the knots that square a lane off round a corner.
PARALLELS_M = (-10.0, 10.0)
# Where an inner lane begins or ends, the lanes outside it step sideways over this length.
STEP_M = 0.01


def shape_of(site: Site, is_rough: bool = False) -> dict[str, Any]:
    return {
        "id": site.pk,
        "name": site.name,
        "revision": site.revision,
        "length_m": site.length_m,
        "station_unit": site.station_unit,
        "station_unit_m": METRES_PER_UNIT[site.station_unit],
        "is_rough": is_rough,
        **_geometry(site, site.revision, ROUGH_TOLERANCE_M if is_rough else TOLERANCE_M),
    }


@lru_cache(maxsize=2048)
def _geometry(site: Site, revision: object, tolerance_m: float) -> dict[str, Any]:
    road = road_of(site)
    return {
        "stations": road.stationing.ranges.tolist(),
        "line": _line(road.centreline, tolerance_m) if road.centreline else None,
        "lanes": [_lane(road, lane_id) for lane_id in road.lanes],
    }


def _line(centreline: Centreline, tolerance_m: float) -> dict[str, list[float]]:
    distance_m = _needed_knots(centreline, tolerance_m)
    lon, lat = centreline.position(distance_m)
    right_lon, right_lat = centreline.position(distance_m, 1.0)
    return {
        "distance_m": distance_m.round(3).tolist(),
        "lon": np.unwrap(lon, period=360).round(8).tolist(),
        "lat": lat.round(8).tolist(),
        "right_lon": ((right_lon - lon + 180) % 360 - 180).round(9).tolist(),
        "right_lat": (right_lat - lat).round(9).tolist(),
    }


def _needed_knots(centreline: Centreline, tolerance_m: float) -> np.ndarray:
    offsets_m = PARALLELS_M if tolerance_m < ROUGH_TOLERANCE_M else (0.0,)
    kept = [_simplified(centreline, offset_m, tolerance_m) for offset_m in offsets_m]
    return np.unique(np.concatenate(kept))


def _simplified(centreline: Centreline, offset_m: float, tolerance_m: float) -> np.ndarray:
    lon, lat = centreline.position(centreline.knots_m, offset_m)
    east = np.unwrap(lon, period=360) * np.cos(np.radians(lat.mean()))
    line = shapely.linestrings(east, lat, centreline.knots_m)
    simple = shapely.simplify(line, tolerance_m / METRES_PER_DEGREE, preserve_topology=False)
    kept_m = shapely.get_coordinates(simple, include_z=True)[:, 2]
    return np.union1d(kept_m, _uneven_knots(centreline, kept_m))


def _uneven_knots(centreline: Centreline, kept_m: np.ndarray) -> np.ndarray:
    """On a long straight, chainage does not advance evenly in degrees: keep a knot each km."""
    knots_m = centreline.knots_m
    every_km = knots_m[np.unique(knots_m // 1000, return_index=True)[1]]
    return every_km if np.diff(kept_m).max() > 1000 else every_km[:1]


def _lane(road: Road, lane_id: int) -> dict[str, Any]:
    lane = road.lanes[lane_id]
    distance_m = lane_breaks(road.cross_section, lane_id)
    left_m, right_m = road.cross_section.edges(lane_id, distance_m)
    return {
        "id": lane_id,
        "name": lane.name,
        "kind": lane.kind,
        "direction": lane.direction,
        "distance_m": distance_m.round(3).tolist(),
        "left_m": left_m.round(3).tolist(),
        "right_m": right_m.round(3).tolist(),
    }


def lane_breaks(section: CrossSection, lane_id: int) -> np.ndarray:
    """The distances between which a lane's edges keep their slope."""
    lane = section.lanes[lane_id]
    beside = [other for other in section.lanes.values() if other.side == lane.side]
    ends = np.array([(other.from_m, other.to_m) for other in beside]).ravel()
    tapers = [distance_m for other in beside for distance_m, _ in other.widths]
    breaks = np.concatenate([ends - STEP_M, ends + STEP_M, tapers])
    inside = breaks[(breaks > lane.from_m + 2 * STEP_M) & (breaks < lane.to_m - 2 * STEP_M)]
    return np.unique([lane.from_m, *inside, lane.to_m])
