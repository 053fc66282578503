"""All of a project's centrelines laid end to end, to draw lengths on many sites in one step."""

from collections import defaultdict
from functools import lru_cache
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
import polars as pl
from django.db.models import QuerySet

from roadqa.projects.models import Project, Site
from roadqa.projects.road import Road, road_of
from roadqa.results.rollup.cells import along
from roadqa.web.prepared import fetched, prepared

# Each site's id and revision, as the database gives them.
Revisions = tuple[tuple[Any, ...], ...]


class Lines(NamedTuple):
    """Vertices in order, each with the row of the length that it belongs to."""

    row: np.ndarray
    lon: np.ndarray
    lat: np.ndarray


class Network:
    """Points and right-hand normals are complex: longitude + i·latitude, in degrees."""

    def __init__(self, roads: dict[int, Road]):
        self.roads = {site: road for site, road in roads.items() if road.centreline}
        tracks = [_track(site, road) for site, road in sorted(self.roads.items())]
        empty = (np.zeros(1), np.zeros(1, complex), np.zeros(1, complex))
        self.knots, self.points, self.normals = map(
            np.concatenate, zip(empty, *tracks, strict=True)
        )
        self._thinned: dict[float, np.ndarray] = {0: self.knots}

    def drawable(self) -> pl.Expr:
        return pl.col("site").is_in(list(self.roads)) & (pl.col("to_m") > pl.col("from_m"))

    def lines(self, lengths: pl.DataFrame, step_m: float = 0, in_lanes: bool = True) -> Lines:
        """Each of the `drawable` lengths round its curve, with bends `step_m` apart or more."""
        origins = along(lengths["site"].to_numpy(), 0.0)
        ends = (origins + lengths[name].to_numpy() for name in ("from_m", "to_m"))
        row, places = _vertices(self._bends(step_m), *ends)
        offsets_m = np.nan_to_num(lengths["offset_m"].to_numpy())[row]
        if in_lanes:
            self._follow_lanes(lengths, row, places - origins[row], offsets_m)
        # The step before the end of a site, and after its start, is always on that site.
        middles = (origins + lengths["from_m"].to_numpy() / 2 + lengths["to_m"].to_numpy() / 2)[row]
        points = self._at(places, middles, offsets_m)
        return Lines(row, (points.real + 180) % 360 - 180, points.imag)

    def bearings(self, spots: pl.DataFrame) -> pl.Series:
        """Up-station at each spot, in whole degrees from north. Null off the drawn roads."""
        sites = np.nan_to_num(spots["site"].to_numpy())
        places = along(sites, spots["middle_m"].to_numpy())
        knot = np.searchsorted(self.knots, places).clip(max=len(self.knots) - 1)
        right, lat = self.normals[knot], np.radians(self.points[knot].imag)
        degrees = np.degrees(np.arctan2(-right.imag, right.real * np.cos(lat))).round() % 360
        degrees[~np.isin(sites, list(self.roads))] = np.nan
        return pl.Series(degrees, nan_to_null=True).cast(pl.Int64)

    def _at(self, places: np.ndarray, middles: np.ndarray, offsets_m: np.ndarray) -> np.ndarray:
        step = np.searchsorted(self.knots, places + np.sign(middles - places) * 1e-3) - 1
        step = np.clip(step, 0, len(self.knots) - 2)
        share = (places - self.knots[step]) / (self.knots[step + 1] - self.knots[step])
        before, after = (self.points[i] + offsets_m * self.normals[i] for i in (step, step + 1))
        return before + share * (after - before)

    def _bends(self, step_m: float) -> np.ndarray:
        if step_m not in self._thinned:
            self._thinned[step_m] = self.knots[np.diff(self.knots // step_m, prepend=-1) > 0]
        return self._thinned[step_m]

    def _follow_lanes(
        self, lengths: pl.DataFrame, row: np.ndarray, distances_m: np.ndarray, offsets_m: np.ndarray
    ) -> None:
        rows_of = defaultdict(list)
        columns = (lengths[name].to_list() for name in ("site", "lane", "wheel_path"))
        for index, place in enumerate(zip(*columns, strict=True)):
            rows_of[place].append(index)
        for (site, lane, path), rows in rows_of.items():
            across = self.roads[site].cross_section
            if lane in across.lanes and path is not None:
                chosen = np.isin(row, rows)
                offsets_m[chosen] = across.path_offset(lane, path, distances_m[chosen])


def road_revisions(project: Project) -> Revisions:
    return tuple(fetched(_revisions(project.pk)))


@prepared
def _revisions(project_id: int) -> QuerySet[Site, Any]:
    return Site.objects.filter(project=project_id).order_by("pk").values_list("pk", "revision")


def network_of(project: Project) -> Network:
    return _network(road_revisions(project))


@lru_cache(maxsize=16)
def _network(revisions: Revisions) -> Network:
    sites = (Site(pk=pk, revision=UUID(str(revision))) for pk, revision in revisions)
    return Network({site.pk: road_of(site) for site in sites})


def _track(site: int, road: Road) -> tuple[np.ndarray, ...]:
    """Has a knot wherever the centreline bends or a lane's width changes."""
    assert road.centreline is not None
    lanes = road.cross_section.lanes.values()
    widths_m = [at for lane in lanes for at in (lane.from_m, lane.to_m, *dict(lane.widths))]
    distances_m = np.clip([*road.centreline.knots_m, *widths_m], 0, road.centreline.length_m)
    knots, kept = np.unique(along(site, distances_m), return_index=True)
    centre, beside = (_complex(*road.centreline.position(distances_m[kept], m)) for m in (0, 1))
    return knots, centre, beside - centre


def _complex(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    return np.unwrap(lon, period=360) + 1j * lat


def _vertices(bends: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, ...]:
    first = np.searchsorted(bends, starts, "right")
    sizes = np.maximum(np.searchsorted(bends, ends) - first, 0) + 2
    row, opening = np.repeat(np.arange(len(starts)), sizes), np.cumsum(sizes) - sizes
    places = bends.take(first[row] + np.arange(len(row)) - opening[row] - 1, mode="clip")
    places[opening], places[opening + sizes - 1] = starts, ends
    return row, places
