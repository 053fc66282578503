"""Sites, lots and as-built layers as features, the same in PostGIS and through OGC API."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import shapely

from roadqa.acceptance.lots.counting import lanes_of
from roadqa.acceptance.lots.overlay import VERDICTS
from roadqa.acceptance.lots.standing import lots_of
from roadqa.projects.models import Project, Site
from roadqa.projects.road import Road, road_of, station_label
from roadqa.surveys.asbuilt import works_of
from roadqa.surveys.changes import today
from roadqa.surveys.on_top import ON_TOP
from roadqa.workspace.map.shapes import lane_breaks

# Each column's name, and its type in PostgreSQL.
Columns = dict[str, str]

ALONG: Columns = {
    "site": "bigint",
    **dict.fromkeys(("site_name", "from_station", "to_station"), "text"),
    **dict.fromkeys(("from_m", "to_m"), "float8"),
}
IN_LANE: Columns = ALONG | {"lane": "bigint", "lane_name": "text"}
# As-built stretches have no ids, so they are numbered within their project.
MOST_STRETCHES = 10**7


class Feature(NamedTuple):
    id: int
    shape: Any
    properties: dict[str, Any]


@dataclass(frozen=True)
class Outlines:
    name: str
    title: str
    description: str
    geometry: str
    columns: Columns
    find: Callable[[Project], Iterable[Feature]]
    # With the roads' own, it changes whenever `find` would give other features.
    version: Callable[[Project], str]

    def stamp(self, project: Project) -> str:
        sites = project.sites.values_list("name", "revision")
        mixes = project.mixes.values_list("pk", "name")
        own = project.created_at, project.units, project.time_zone, self.version(project)
        return " ".join(map(str, [*own, *sites, *mixes]))

    def features(self, project: Project) -> list[Feature]:
        """In order of id. What lies on a site with no centreline has no shape."""
        return _features(self.name, project, self.stamp(project))


@lru_cache(maxsize=12)
def _features(name: str, project: Project, stamp: str) -> list[Feature]:
    return sorted(OUTLINES[name].find(project), key=lambda feature: feature.id)


def _sites(project: Project) -> Iterator[Feature]:
    for site in project.sites.all():
        line = road_of(site).centreline
        shape = line and shapely.linestrings(line.stretch(0, line.length_m))
        yield Feature(site.pk, shape, _along(site, 0.0, site.length_m))


def _lots(project: Project) -> Iterator[Feature]:
    for lot in lots_of([project]):
        decided_at = lot.decision and lot.decision.decided_at.astimezone(
            ZoneInfo(project.time_zone)
        )
        said = {
            "name": lot.name,
            **_along(lot.site, lot.from_m, lot.to_m),
            "lane": lot.lane_id,
            "lane_name": lot.lane and lot.lane.name,
            "layer": lot.layer,
            "mix_name": lot.mix and lot.mix.name,
            "verdict": lot.standing.value,
            "reason": lot.reason,
            "decided_on": decided_at and decided_at.date(),
            "data_changed": lot.flag,
        }
        yield Feature(lot.pk, _area(road_of(lot.site), lanes_of(lot), lot.from_m, lot.to_m), said)


def _as_built(project: Project) -> Iterator[Feature]:
    mixes, day = dict(project.mixes.values_list("pk", "name")), today(project)
    ids = count(project.pk * MOST_STRETCHES + 1)
    for works in works_of(project.sites.all()):
        for level, layer in enumerate(works.layers):
            for lane in works.road.lanes.values():
                for it in (each for each in works.lying(lane.pk, day, level) if each.layer):
                    said = {
                        **_along(works.site, it.from_m, it.to_m),
                        "lane": lane.pk,
                        "lane_name": lane.name,
                        "layer": layer.name,
                        "level": level + 1,
                        "mix_name": mixes.get(it.mix_id or 0),
                        "date": it.laid_on,
                        "is_recorded": it.is_recorded,
                    }
                    yield Feature(next(ids), _area(works.road, [lane.pk], it.from_m, it.to_m), said)


def _along(site: Site, from_m: float, to_m: float) -> dict[str, Any]:
    stations = (station_label(site, end_m) for end_m in (from_m, to_m))
    return dict(zip(ALONG, (site.pk, site.name, *stations, from_m, to_m), strict=True))


def _area(road: Road, lane_ids: list[int], from_m: float, to_m: float) -> Any:
    if road.centreline is None:
        return None
    whole = shapely.union_all([_strip(road, lane_id, from_m, to_m) for lane_id in lane_ids])
    if whole.is_empty:
        return None
    return shapely.orient_polygons(shapely.multipolygons(shapely.get_parts(whole)))


def _strip(road: Road, lane_id: int, from_m: float, to_m: float) -> Any:
    assert road.centreline is not None
    breaks_m = lane_breaks(road.cross_section, lane_id)
    low_m, high_m = max(from_m, breaks_m[0]), min(to_m, breaks_m[-1])
    if high_m <= low_m:
        return None
    distances_m = np.unique(np.clip(np.append(road.centreline.knots_m, breaks_m), low_m, high_m))
    left, right = (
        np.column_stack(road.centreline.position(distances_m, edge_m))
        for edge_m in road.cross_section.edges(lane_id, distances_m)
    )
    # A lane that tapers to nothing, or the inside of a sharp corner, makes the ring meet itself.
    ring = shapely.polygons(np.vstack([right, left[::-1]]))
    return shapely.make_valid(ring, method="structure", keep_collapsed=False)


SITES = Outlines("sites", "Sites", "Each site's centreline.", "LineString", ALONG, _sites, str)
LOTS = Outlines(
    "lots",
    "Lots",
    "Each lot over its lanes, with its verdict as decided, or else as the results stand.",
    "MultiPolygon",
    {"name": "text"}
    | IN_LANE
    | dict.fromkeys(("layer", "mix_name", "verdict", "reason", "data_changed"), "text")
    | {"decided_on": "date"},
    _lots,
    VERDICTS.version,
)
AS_BUILT = Outlines(
    "as_built_layers",
    "As-built layers",
    "Where each layer lies today, at its lane's width. Level 1 is the lowest.",
    "MultiPolygon",
    IN_LANE
    | {"layer": "text", "level": "integer", "mix_name": "text"}
    | {"date": "date", "is_recorded": "boolean"},
    _as_built,
    ON_TOP.version,
)
OUTLINES = {each.name: each for each in (SITES, LOTS, AS_BUILT)}
