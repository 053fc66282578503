"""Where each of a test's measurements lies."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from roadqa.projects.models import Site
from roadqa.projects.placing import distance_of, drawn_offset_m
from roadqa.projects.road import Road, road_of
from roadqa.results.bulk import BATCH
from roadqa.results.models import Test
from workers.geometry.runs import run_to_road

LOCATION_FIELDS = (
    "tested_on",
    "mix",
    "site",
    "lane",
    "wheel_path",
    "from_m",
    "to_m",
    "offset_m",
    "lon",
    "lat",
)
# Ends with a measurement's from, to and wheel path, as its file gave them.
Given = Sequence[Any]


def locate(test: Test, given: Sequence[Given]) -> Iterator[tuple[Any, ...]]:
    """The LOCATION_FIELDS of each. Notes on `test`, at once, why any has no place."""
    date = test.tested_on.isoformat() if test.tested_on else None
    shared = (date, test.mix_id, test.site_id, test.lane_id)
    if test.shape == Test.Shape.POINT:
        spot = (
            test.wheel_path,
            test.distance_m,
            test.distance_m,
            _spot_offset_m(test),
            test.lon,
            test.lat,
        )
        return repeat(shared + spot, len(given))
    paths = [each[-1] or test.wheel_path for each in given]
    ends_m = np.array([[each[end] for each in given] for end in (-3, -2)], float).T
    return _rows(shared, paths, _along(test, ends_m, paths))


def _spot_offset_m(test: Test) -> float | None:
    """Where its coordinates are, as for a run: with no offset given, that is its lane's path."""
    if test.site is None or test.lane_id is None or test.distance_m is None:
        return test.offset_m
    return drawn_offset_m(test, road_of(test.site))


def _rows(shared: tuple[Any, ...], paths: list[str], columns: np.ndarray) -> Iterator[Any]:
    """A batch at a time, because numbers take many times the room in Python that they do here."""
    for start in range(0, len(paths), BATCH):
        batch = columns[:, start : start + BATCH]
        plain = np.where(np.isnan(batch), np.array(None), batch).tolist()
        yield from zip(*map(repeat, shared), paths[start : start + BATCH], *plain, strict=False)


def run_distances(test: Test, run_m: np.ndarray) -> np.ndarray:
    """Raises ValueError, with words for the user, where the run cannot be laid on its site."""
    if test.site is None or test.distance_m is None:
        raise ValueError(test.place_note or "The file does not say where the run starts.")
    if not test.direction:
        raise ValueError("The file does not say which way the run was driven.")
    markers = [
        (marker["run_m"], distance_of(test.site, marker["station_m"], marker.get("distance_m")))
        for marker in test.markers
    ]
    return run_to_road(run_m, test.distance_m, test.direction, markers)


def _along(test: Test, ends_m: np.ndarray, paths: list[str]) -> np.ndarray:
    """Rows of from, to, offset, longitude and latitude, with NaN where there is none."""
    columns = np.full((5, len(ends_m)), np.nan)
    try:
        site, distances_m = _distances(test, ends_m)
    except ValueError as error:
        test.place_note = str(error)
        return columns
    middles_m = distances_m.mean(axis=1)
    on_site = (middles_m >= 0) & (middles_m <= site.length_m)
    test.place_note = _off_site_note(site, on_site)
    ends = np.clip(np.sort(distances_m[on_site], axis=1), 0, site.length_m)
    road, middles_m = road_of(site), ends.mean(axis=1)
    offsets_m = _offsets_m(test, road, middles_m, np.array(paths)[on_site])
    columns[:3, on_site] = ends[:, 0], ends[:, 1], offsets_m
    if road.centreline and on_site.any():
        columns[3:, on_site] = road.centreline.position(middles_m, offsets_m)
    return columns


def _distances(test: Test, ends_m: np.ndarray) -> tuple[Site, np.ndarray]:
    if test.site is None:
        named = f"The file calls the road “{test.stated_site}”. " if test.stated_site else ""
        raise ValueError(f"{named}Choose the site that it belongs on.")
    if test.shape == Test.Shape.RUN:
        return test.site, run_distances(test, ends_m)
    return test.site, _section_distances(road_of(test.site), ends_m)


def _section_distances(road: Road, stations_m: np.ndarray) -> np.ndarray:
    """An end that occurs twice, or lies just off the site, is found from the other end."""
    stationing = road.stationing
    alone = stationing.unique_distances(stations_m)
    distances_m = stationing.unique_distances(stations_m, alone[:, ::-1])
    rises = np.where(_counts_down(road, distances_m[:, ::-1]), -1, 1)
    carried_m = distances_m[:, ::-1] + rises * (stations_m - stations_m[:, ::-1])
    is_past_an_end = (carried_m < 0) | (carried_m > stationing.length_m)
    overhang_m = np.clip(carried_m, 0, stationing.length_m)
    return np.where(np.isnan(distances_m) & is_past_an_end, overhang_m, distances_m)


def _counts_down(road: Road, distances_m: np.ndarray) -> np.ndarray:
    known_m = np.nan_to_num(distances_m)
    return road.stationing.station_at(known_m + 1e-6) < road.stationing.station_at(known_m)


def _offsets_m(test: Test, road: Road, middles_m: np.ndarray, paths: np.ndarray) -> np.ndarray:
    """A run follows its lane. Only without one does it keep the offset of its start."""
    offsets_m = np.full(len(middles_m), test.offset_m or 0.0)
    if test.lane_id is not None:
        for path in np.unique(paths):
            chosen = paths == path
            offsets_m[chosen] = road.cross_section.path_offset(
                test.lane_id, str(path), middles_m[chosen]
            )
    return offsets_m


def _off_site_note(site: Site, on_site: np.ndarray) -> str:
    if on_site.all():
        return ""
    doubt = ", or at a chainage that occurs twice," if site.equations else ""
    return (
        f"{np.count_nonzero(~on_site):,} of {len(on_site):,} values lie off {site}{doubt} and "
        "have no place. Check the site, the chainage and the direction."
    )
