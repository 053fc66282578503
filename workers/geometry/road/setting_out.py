"""A table of stations and coordinates: at element ends, equations and round stations."""

import numpy as np

from workers.contract import Row
from workers.geometry import crs as systems
from workers.geometry.alignment import Alignment
from workers.geometry.stations import Stationing
from workers.geometry.units import METRES_PER_UNIT, UNIT_NAMES

INTERVALS = (1, 5, 10, 25, 50, 100, 500, 1000, 5000, 10_000)
MOST_ROUND_STATIONS = 2000
MOST_CORNERS = 10_000
DECIMALS = {"station": 4, "easting": 4, "northing": 4, "distance_m": 4, "lon": 9, "lat": 9}


def setting_out(alignment: Alignment, crs: str | None) -> list[Row]:
    distances, stations = _stations(alignment)
    east, north = alignment.coordinates_at(distances)
    place = {}
    if alignment.crs:
        lon, lat = alignment.centreline().position(distances)
        place = {"lon": lon, "lat": lat}
    if alignment.in_degrees:
        east, north = systems.from_lonlat(_grid_for_degrees(alignment, crs), lon, lat)
    columns = {"station": stations, "easting": east, "northing": north, "distance_m": distances}
    rounded = {key: got.round(DECIMALS[key]).tolist() for key, got in (columns | place).items()}
    return [dict(zip(rounded, row, strict=True)) for row in zip(*rounded.values(), strict=True)]


def grid_note(alignment: Alignment, crs: str | None) -> str:
    if alignment.in_degrees:
        return f"Easting and northing are in {systems.crs_name(_grid_for_degrees(alignment, crs))}"
    return f"Easting and northing are the file's own, in {UNIT_NAMES[alignment.unit]}"


def _grid_for_degrees(alignment: Alignment, crs: str | None) -> str:
    if crs and systems.parse_crs(crs).is_projected:
        return crs
    middle = len(alignment.x) // 2
    return systems.utm_code(alignment.x[middle], alignment.y[middle])


def _stations(alignment: Alignment) -> tuple[np.ndarray, np.ndarray]:
    stationing = alignment.stationing
    breaks = np.array([equation.distance_m for equation in stationing.equations])
    ends = [0, alignment.length_m]
    distances = _distinct(breaks, ends, _corners(alignment), _round_distances(alignment))
    return _with_stations_back(stationing, distances, breaks[breaks > 0])


def _corners(alignment: Alignment) -> np.ndarray:
    corners = np.asarray(alignment.element_ends_m if alignment.is_design else alignment.distance_m)
    return corners if len(corners) <= MOST_CORNERS else corners[:0]


def _round_distances(alignment: Alignment) -> np.ndarray:
    steps_m = (interval * METRES_PER_UNIT[alignment.unit] for interval in INTERVALS)
    step_m = next(step for step in steps_m if alignment.length_m / step <= MOST_ROUND_STATIONS)
    return alignment.stationing.ticks(step_m)[0]


def _distinct(*groups: np.ndarray | list[float]) -> np.ndarray:
    """In order. Of two within a tenth of a millimetre, the one from the earlier group stays."""
    distances = np.concatenate(groups)
    order = np.argsort(distances, kind="stable")
    firsts = np.flatnonzero(np.diff(distances[order], prepend=-np.inf) > 1e-4)
    return distances[np.minimum.reduceat(order, firsts)]


def _with_stations_back(
    stationing: Stationing, distances: np.ndarray, breaks: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """An equation gets two rows: the station back, then the station ahead."""
    before = np.searchsorted(distances, breaks)
    back = stationing.station_at(np.nextafter(breaks, 0))
    stations = np.insert(stationing.station_at(distances), before, back)
    return np.insert(distances, before, breaks), stations
