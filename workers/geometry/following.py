"""Which road a run of positions follows, how far along it is, and which way it is going."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workers.geometry.centreline import WGS84, Centreline

Floats = NDArray[np.float64]

NO_ROAD = -1
# Roads are compared over this much travel each way, so that one stray fix changes nothing.
COMPARED_OVER_M = 25.0
DIRECTION_OVER_M = 4.0
# A run that gains less chainage than this for each metre is crossing the road.
LEAST_ALONG_SHARE = 0.45


@dataclass(frozen=True)
class Route:
    """One entry per position. Off every road: NO_ROAD, NaN, NaN and 0."""

    road: NDArray[np.int_]
    distance_m: Floats
    offset_m: Floats
    # 1 up-station, -1 down-station, 0 where the run never moves.
    direction: NDArray[np.int_]


def follow(
    roads: Sequence[Centreline], lon: ArrayLike, lat: ArrayLike, reach_m: float, overrun_m: float
) -> Route:
    """Positions come in time order, with NaN for a lost fix.

    Those up to `overrun_m` past a road's end are held at that end.
    """
    lons, lats = np.asarray(lon, dtype=float), np.asarray(lat, dtype=float)
    count, known = len(lons), np.flatnonzero(np.isfinite(lons) & np.isfinite(lats))
    nowhere = np.full(count, np.nan)
    route = Route(np.full(count, NO_ROAD), nowhere, nowhere.copy(), np.zeros(count, int))
    if not len(known):
        return route
    lons, lats = lons[known], lats[known]
    travelled_m = np.r_[0, np.cumsum(WGS84.line_lengths(lons, lats) if len(known) > 1 else [])]
    least_cost = np.full(len(known), np.inf)
    for index, road in enumerate(roads):
        if not _is_near(road, lons, lats, reach_m):
            continue
        along_m, offset_m = road.locate(lons, lats)
        held_m = np.clip(along_m, 0, road.length_m)
        beside = (np.abs(offset_m) <= reach_m) & (np.abs(along_m - held_m) <= overrun_m)
        cost = _mean_nearby(np.where(beside, np.abs(offset_m), reach_m), travelled_m)
        wins = beside & _runs_along(along_m, travelled_m) & (cost < least_cost)
        least_cost[wins], at = cost[wins], known[wins]
        route.road[at], route.distance_m[at], route.offset_m[at] = (
            index,
            held_m[wins],
            offset_m[wins],
        )
        route.direction[at] = _directions(along_m, travelled_m)[wins]
    return route


def _is_near(road: Centreline, lon: Floats, lat: Floats, reach_m: float) -> bool:
    west, south, east, north = road.bounds
    margin = 2 * reach_m / 111_000
    wide = margin / max(np.cos(np.radians(max(abs(south), abs(north)))), 0.01)
    inside = (lat > south - margin) & (lat < north + margin)
    return bool((inside & (lon > west - wide) & (lon < east + wide)).any())


def _window(travelled_m: Floats, reach_m: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first and last position within reach of each, and at least its neighbours."""
    first = np.searchsorted(travelled_m, travelled_m - reach_m) - 1
    last = np.searchsorted(travelled_m, travelled_m + reach_m, "right")
    return np.maximum(first, 0), np.minimum(last, len(travelled_m) - 1)


def _mean_nearby(values: Floats, travelled_m: Floats) -> Floats:
    first, last = _window(travelled_m, COMPARED_OVER_M)
    total = np.r_[0, np.cumsum(values)]
    return (total[last + 1] - total[first]) / (last + 1 - first)


def _runs_along(along_m: Floats, travelled_m: Floats) -> NDArray[np.bool_]:
    first, last = _window(travelled_m, COMPARED_OVER_M)
    gained_m = np.r_[0, np.cumsum(np.abs(np.diff(along_m)))]
    moved_m = travelled_m[last] - travelled_m[first]
    along = gained_m[last] - gained_m[first] >= LEAST_ALONG_SHARE * moved_m
    return along | (moved_m < COMPARED_OVER_M)


def _directions(along_m: Floats, travelled_m: Floats) -> NDArray[np.int_]:
    first, last = _window(travelled_m, DIRECTION_OVER_M)
    return np.sign(along_m[last] - along_m[first]).astype(int)
