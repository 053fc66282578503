"""Classes along the road that an app keeps in tables of its own, such as the layer on top.

They belong to no test and count in nothing, but the map, the strip chart and the table show them.
"""

import datetime
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from roadqa.projects.models import Project
from roadqa.projects.road import Road, road_of
from roadqa.results.queries.network import Revisions, road_revisions
from roadqa.results.rollup.rows import SCHEMA, as_frame
from workers.contract import Basis, Quantity

# A tile draws the whole of each piece that reaches into it.
LONGEST_PIECE_M = 200


class Stretch(NamedTuple):
    site_id: int
    lane_id: int
    from_m: float
    to_m: float
    class_id: int
    date: datetime.date | None = None


@dataclass(frozen=True)
class Stretches:
    quantity: Quantity
    method: str
    # Changes whenever `find` would give others. It runs for every tile, so it must be quick.
    version: Callable[[Project], str]
    find: Callable[[Project], Iterable[Stretch]]


STRETCHES: dict[str, Stretches] = {}


def register_stretches(stretches: Stretches) -> None:
    """Name their classes with `register_classes`, and publish `results` when they change."""
    STRETCHES[stretches.quantity.key] = stretches


def stretches_version(project: Project, key: str, roads: Revisions) -> str:
    return f"{project.created_at} {STRETCHES[key].version(project)} {roads}"


def stretch_rows(project: Project, key: str) -> pl.DataFrame:
    """In the form of measurements."""
    return _rows(project, key, stretches_version(project, key, road_revisions(project)))


@lru_cache(maxsize=16)
def _rows(project: Project, key: str, version: str) -> pl.DataFrame:
    source = STRETCHES[key]
    roads = {site.pk: road_of(site) for site in project.sites.all()}
    shared = {"quantity": key, "method": source.method, "basis": Basis.MEASURED, "wheel_path": ""}
    pieces = [
        piece for each in source.find(project) for piece in _pieces(each, roads[each.site_id])
    ]
    rows = [shared | piece | {"id": -number} for number, piece in enumerate(pieces, 1)]
    return as_frame([tuple(row.get(name) for name in SCHEMA) for row in rows])


def _pieces(stretch: Stretch, road: Road) -> list[dict[str, object]]:
    count = int(np.ceil((stretch.to_m - stretch.from_m) / LONGEST_PIECE_M))
    ends_m = np.linspace(stretch.from_m, stretch.to_m, count + 1)
    middles_m = (ends_m[:-1] + ends_m[1:]) / 2
    offsets_m = road.cross_section.path_offset(stretch.lane_id, "", middles_m)
    columns = {"from_m": ends_m[:-1], "to_m": ends_m[1:], "offset_m": offsets_m}
    if road.centreline and count:
        columns["lon"], columns["lat"] = road.centreline.position(middles_m, offsets_m)
    shared = {
        "site": stretch.site_id,
        "lane": stretch.lane_id,
        "value": float(stretch.class_id),
        "tested_on": stretch.date and stretch.date.isoformat(),
    }
    return [shared | {name: it[at] for name, it in columns.items()} for at in range(count)]
