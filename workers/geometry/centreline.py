"""A road's line on the earth: from distance and offset to longitude and latitude, and back.

Offsets are right-positive, looking up-station.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike
from pyproj import Geod, Proj

WGS84 = Geod(ellps="WGS84")
# Over this length a straight line in degrees stays within a few millimetres of the geodesic.
LONGEST_STEP_M = 200.0
# The normal swings round a corner within this distance of it, and is square to the line beyond.
CORNER_M = 10.0
LONGEST_MITRE = 2.0
DEGREE_STEPS = 10**9
METRE_STEPS = 10**4


class Centreline:
    """`distance_m` is the design's own, so it may differ a little from length on the ground."""

    def __init__(self, lon: ArrayLike, lat: ArrayLike, distance_m: ArrayLike):
        points = np.array([lon, lat, distance_m], dtype=float)
        _check_degrees(points[0], points[1])
        points = points[:, _advances(*points)]
        if points.shape[1] < 2:
            raise ValueError("A centreline needs at least two different points.")
        self.lon, self.lat, self.distance_m = points

    @classmethod
    def from_lonlat(cls, coords: ArrayLike) -> "Centreline":
        points = np.asarray(coords, dtype=float)
        if points.ndim != 2 or min(points.shape) < 2:
            raise ValueError("A centreline needs at least two longitude and latitude pairs.")
        return cls(points[:, 0], points[:, 1], geodesic_distances(points[:, 0], points[:, 1]))

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Centreline":
        lon, lat = (np.cumsum(stored[key]) / DEGREE_STEPS for key in ("lon", "lat"))
        distance_m = np.cumsum(stored["distance"]) / METRE_STEPS
        distance_m[-1] = stored["length_m"]
        return cls(lon, lat, distance_m)

    def as_json(self) -> dict[str, Any]:
        """Whole-number differences, good to a tenth of a millimetre."""
        return {
            "lon": _differences(self.lon * DEGREE_STEPS),
            "lat": _differences(self.lat * DEGREE_STEPS),
            "distance": _differences(self.distance_m * METRE_STEPS),
            "length_m": self.length_m,
        }

    def coordinates(self) -> list[list[float]]:
        """Its own points as longitude and latitude pairs, as `from_lonlat` takes them."""
        return np.column_stack([self.lon, self.lat]).round(9).tolist()

    @property
    def length_m(self) -> float:
        return float(self.distance_m[-1])

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """West, south, east, north."""
        lon, lat = self.lon, self.lat
        return float(lon.min()), float(lat.min()), float(lon.max()), float(lat.max())

    @property
    def knots_m(self) -> np.ndarray:
        """Between two of these distances, a line at any one offset is straight in degrees."""
        return self._frame.distance_m

    def position(self, distance_m: ArrayLike, offset_m: ArrayLike = 0) -> tuple[Any, Any]:
        """Longitude and latitude. Past its ends the line runs straight on."""
        distances, offsets = np.asarray(distance_m, dtype=float), np.asarray(offset_m, dtype=float)
        point, normal = self._frame.at(distances)
        place = point + offsets * normal
        return _plain(_wrap(place.real)), _plain(place.imag)

    def locate(self, lon: ArrayLike, lat: ArrayLike) -> tuple[Any, Any]:
        """Distance and offset; NaN for a missing fix. Past the ends the distance runs on."""
        lons, lats = np.broadcast_arrays(np.asarray(lon, dtype=float), np.asarray(lat, dtype=float))
        found = np.full((2, *lons.shape), np.nan)
        known = np.isfinite(lons) & (np.abs(lats) <= 90)
        found[:, known] = self._frame.locate(lons[known], lats[known])
        return _plain(found[0]), _plain(found[1])

    def stretch(self, from_m: float, to_m: float, offset_m: float = 0) -> np.ndarray:
        """Longitude and latitude pairs that follow the curve, in the order asked for."""
        knots = self._frame.distance_m
        low, high = sorted((from_m, to_m))
        between = knots[np.searchsorted(knots, low, "right") : np.searchsorted(knots, high)]
        distances = np.concatenate([[from_m], between[:: 1 if from_m <= to_m else -1], [to_m]])
        return np.column_stack(self.position(distances, offset_m))

    @cached_property
    def _frame(self) -> "_Frame":
        return _Frame(*_with_knots(self.lon, self.lat, self.distance_m))


class _Frame:
    """Points and right-hand normals as complex numbers: longitude + i·latitude, in degrees."""

    def __init__(self, lon: np.ndarray, lat: np.ndarray, distance_m: np.ndarray):
        self.distance_m = distance_m
        self.points = np.unwrap(lon, period=360) + 1j * lat
        steps = _to_metres(np.diff(self.points), (lat[1:] + lat[:-1]) / 2)
        self.normals = _to_degrees(-1j * _mitres(steps / np.abs(steps)), lat)
        self.point_rates = np.diff(self.points) / np.diff(distance_m)
        self.normal_rates = np.diff(self.normals) / np.diff(distance_m)

    def step_at(self, distances: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.distance_m[1:-1], distances, "right")

    def at(self, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        step = self.step_at(distances)
        start = self.distance_m[step]
        on_line = np.clip(distances, self.distance_m[0], self.distance_m[-1])
        return (
            self.points[step] + (distances - start) * self.point_rates[step],
            self.normals[step] + (on_line - start) * self.normal_rates[step],
        )

    def locate(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The nearest point is refined until `position` gives the same place back."""
        nearest = self._nearest(lon, lat)
        distances, offsets = nearest
        with np.errstate(all="ignore"):
            for _ in range(4):
                along, across = self._correction(lon, lat, distances, offsets)
                distances, offsets = distances + along, offsets + across
            reach = np.minimum(np.abs(nearest[1]) * LONGEST_MITRE, CORNER_M) + 0.1
            settled = (np.hypot(along, across) < 0.01) & (np.abs(distances - nearest[0]) < reach)
        return np.where(settled, [distances, offsets], nearest)

    def _correction(
        self, lon: np.ndarray, lat: np.ndarray, distances: np.ndarray, offsets: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """One step of Newton's method."""
        step, (point, normal) = self.step_at(distances), self.at(distances)
        on_line = (distances >= self.distance_m[0]) & (distances <= self.distance_m[-1])
        forward = self.point_rates[step] + on_line * offsets * self.normal_rates[step]
        place = point + offsets * normal
        miss = _wrap(lon - place.real) + 1j * (lat - place.imag)
        area = _cross(forward, normal)
        return _cross(miss, normal) / area, _cross(forward, miss) / area

    def _nearest(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        plane, corners, tree = self._index
        x, y = np.nan_to_num(plane(lon, lat), posinf=1e9).reshape(2, -1)
        step = tree.nearest(shapely.points(x, y))
        relative = (x + 1j * y - corners[step]) / (corners[step + 1] - corners[step])
        first, last = np.where(step == 0, -np.inf, 0), np.where(step == len(tree) - 1, np.inf, 1)
        share = np.clip(relative.real, first, last)
        length_m = self.distance_m[step + 1] - self.distance_m[step]
        offsets = np.copysign(np.abs(relative - share) * length_m, -relative.imag)
        return np.array([self.distance_m[step] + share * length_m, offsets])

    @cached_property
    def _index(self) -> tuple[Proj, np.ndarray, shapely.STRtree]:
        middle = self.points[len(self.points) // 2]
        plane = Proj(proj="stere", lon_0=_wrap(middle.real), lat_0=middle.imag, ellps="WGS84")
        xy = np.column_stack(plane(_wrap(self.points.real), self.points.imag))
        steps = np.asarray(shapely.linestrings(np.stack([xy[:-1], xy[1:]], axis=1)))
        return plane, xy[:, 0] + 1j * xy[:, 1], shapely.STRtree(steps, node_capacity=4)


def geodesic_distances(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """The distance along a line at each of its points."""
    _check_degrees(lon, lat)
    return np.concatenate([[0.0], np.cumsum(WGS84.line_lengths(lon, lat))])


def _check_degrees(lon: np.ndarray, lat: np.ndarray) -> None:
    if not ((np.abs(lon) <= 360).all() and (np.abs(lat) <= 90).all()):
        raise ValueError("Each point needs a longitude within ±180° and a latitude within ±90°.")


def _advances(lon: np.ndarray, lat: np.ndarray, distance_m: np.ndarray) -> np.ndarray:
    if not (np.diff(distance_m) >= -1 / METRE_STEPS).all():
        raise ValueError("Distances must rise along a centreline.")
    moved = np.abs(np.diff(lon + 1j * lat, prepend=np.inf)) > 0
    return moved & (np.diff(distance_m, prepend=-np.inf) > 0)


def _with_knots(lon: np.ndarray, lat: np.ndarray, distance_m: np.ndarray) -> list[np.ndarray]:
    """Adds points along long steps, and on each side of their corners."""
    lengths = np.diff(distance_m)
    inner = lengths - 2 * CORNER_M
    counts = np.where(inner > CORNER_M, np.ceil(inner / LONGEST_STEP_M) + 1, 0).astype(int)
    step = np.repeat(np.arange(len(lengths)), counts)
    rank = np.arange(len(step)) - (np.cumsum(counts) - counts)[step]
    along = CORNER_M + inner[step] * rank / (counts[step] - 1)
    azimuth, _, ground = WGS84.inv(lon[step], lat[step], lon[step + 1], lat[step + 1])
    added = WGS84.fwd(lon[step], lat[step], azimuth, ground * along / lengths[step])
    pairs = (lon, added[0]), (lat, added[1]), (distance_m, distance_m[step] + along)
    return [np.insert(given, step + 1, extra) for given, extra in pairs]


def _mitres(directions: np.ndarray) -> np.ndarray:
    """Bisectors, lengthened so that an offset line stays parallel on both sides of a corner."""
    before, after = np.append(directions[0], directions), np.append(directions, directions[-1])
    half_turn = np.angle(after / before) / 2
    return before * np.exp(1j * half_turn) / np.maximum(np.cos(half_turn), 1 / LONGEST_MITRE)


def _metres_per_degree(lat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    squeeze = 1 - WGS84.es * np.sin(np.radians(lat)) ** 2
    across = np.radians(WGS84.a) / np.sqrt(squeeze)
    return across * np.cos(np.radians(lat)), across * (1 - WGS84.es) / squeeze


def _to_metres(degrees: np.ndarray, lat: np.ndarray) -> np.ndarray:
    east, north = _metres_per_degree(lat)
    return degrees.real * east + 1j * degrees.imag * north


def _to_degrees(metres: np.ndarray, lat: np.ndarray) -> np.ndarray:
    east, north = _metres_per_degree(lat)
    return metres.real / east + 1j * metres.imag / north


def _cross(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return (one.conj() * other).imag


def _wrap(lon: np.ndarray) -> np.ndarray:
    return lon - 360 * np.round(lon / 360)


def _plain(values: np.ndarray) -> Any:
    return values if values.ndim else float(values)


def _differences(values: np.ndarray) -> list[int]:
    return np.diff(np.round(values).astype(np.int64), prepend=0).tolist()
