"""Measurements, with the exports' filter and features.

Pages go by test and then by id, and find their ids in the rollup, a few tests at a time. The last
page of a large project then costs what the first does.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import shapely
from django.http import QueryDict
from rest_framework.exceptions import ValidationError

from roadqa.projects.models import Project
from roadqa.results.exports.text import features_of
from roadqa.results.queries.naming import named_rows
from roadqa.results.queries.network import network_of
from roadqa.results.queries.reading import measurements_of
from roadqa.results.queries.selection import LISTS, Condition, Filter, Selection
from roadqa.results.queries.totals import is_stored, totals_of
from roadqa.results.rollup import cells as c
from roadqa.results.rollup.summaries import bounds_of
from roadqa.workspace.gis.ogc.asking import Asked
from roadqa.workspace.gis.ogc.collection import Collection, Extent, Page

HAS_PLACE = pl.col("lon").is_not_null()
KINDS = {
    "Point": HAS_PLACE & c.IS_POINT,
    "LineString": HAS_PLACE & ~c.IS_POINT,
    None: ~HAS_PLACE,
}
FOUND = {"test": pl.UInt32, "id": pl.Int64}
MOST_READ_AT_ONCE = 200_000
MOST_TESTS_AT_ONCE = 2000


@dataclass
class MeasurementCollection(Collection):
    name: str
    title: str
    description: str
    geometry: str | None

    def __post_init__(self) -> None:
        self.queryables = {
            it: "integer" if it in c.IDS else "string" for it in ("quantity", *LISTS)
        }

    def page(self, asked: Asked, query: QueryDict) -> Page:
        selection = _selection(asked.project, query)
        asked = asked if self.geometry else replace(asked, boxes=())
        totals = self._chosen(totals_of(selection), asked)
        found = pl.DataFrame(schema=FOUND)
        for tests in _in_turn(totals, asked):
            found = pl.concat([found, self._found(selection, tests, asked)])
            if len(found) > asked.limit:
                break
        shown = found.head(asked.limit)
        after = "{}-{}".format(*shown.row(-1)) if len(found) > asked.limit else None
        matched = None if asked.boxes else int(totals["count"].sum())
        if not (asked.after or after):
            matched = len(shown)
        return Page(self._features(asked, shown), matched, after)

    def item(self, asked: Asked, feature_id: int) -> str | None:
        found = self._features(asked, pl.DataFrame({"id": [feature_id]}))
        return found[0] if found else None

    def extent(self, project: Project) -> Extent:
        totals = totals_of(Selection(project)).filter(KINDS[self.geometry])
        days = list(totals.select(first=pl.min("tested_on"), last=pl.max("tested_on")).row(0))
        if not self.geometry or totals.is_empty():
            return Extent([None], days)
        # The stored bounds are those of the middles, so they are widened by what a length reaches.
        west, south, east, north = bounds_of(project)
        reach_deg = float(totals["longest_m"].max()) / 2 / c.DEGREE_M  # type: ignore[arg-type]
        across_deg = reach_deg / np.cos(np.radians(max(abs(south), abs(north))))
        box = [west - across_deg, south - reach_deg, east + across_deg, north + reach_deg]
        return Extent(np.clip(box, -180, 180).tolist(), days)

    def _chosen(self, cells: pl.DataFrame, asked: Asked) -> pl.DataFrame:
        when = pl.col("tested_on").is_between(*asked.days) if asked.days else pl.lit(True)
        near = [c.reaches(box) for box in asked.boxes] or [pl.lit(True)]
        return cells.filter(KINDS[self.geometry], when.fill_null(True), pl.any_horizontal(near))

    def _found(self, selection: Selection, tests: list[int], asked: Asked) -> pl.DataFrame:
        """The test and id of each that comes after the last page, in order."""
        own = replace(selection, conditions=(Condition("test", "in", tests), *selection.conditions))
        last_test, last_id = (*asked.after, 0, 0)[:2]
        is_later = (pl.col("test") > last_test) | (pl.col("id") > last_id)
        found = [
            _inside(self._chosen(c.as_cells(frame.filter(is_later)), asked), asked)["test", "id"]
            for box in asked.boxes or [None]
            for frame in measurements_of(own, box)
        ]
        return pl.concat([pl.DataFrame(schema=FOUND), *found]).unique().sort("test", "id")

    def _features(self, asked: Asked, found: pl.DataFrame) -> list[str]:
        network, features = network_of(asked.project), []
        for rows in named_rows(Selection(asked.project), found["id"].to_list()):
            rows = c.as_cells(rows).filter(KINDS[self.geometry]).sort("test", "id")
            features += features_of(asked.grid.placed(rows), asked.grid, network)
        return features


def _selection(project: Project, query: QueryDict) -> Selection:
    properties = QueryDict(mutable=True)
    for name in ("quantity", *LISTS):
        properties.setlist(name, query.getlist(name))
    selection = Filter(project, properties).selection()
    if not is_stored(selection):
        fault = "Only stored quantities are served here. Download a derived one as a file."
        raise ValidationError({"quantity": fault})
    return selection


def _in_turn(totals: pl.DataFrame, asked: Asked) -> Iterator[list[int]]:
    """The tests that may hold the page, in ever larger batches."""
    later = totals.filter(pl.col("test") >= (asked.after[0] if asked.after else 0))
    sizes = later.group_by("test").agg(pl.sum("count").cast(pl.Int64)).sort("test")
    wanted = asked.limit + 1
    while len(sizes):
        enough = int(sizes["count"].cum_sum().search_sorted(wanted)) + 1
        batch = sizes.head(min(enough, MOST_TESTS_AT_ONCE))
        yield batch["test"].to_list()
        sizes, wanted = sizes[len(batch) :], min(wanted * 8, MOST_READ_AT_ONCE)


def _inside(cells: pl.DataFrame, asked: Asked) -> pl.DataFrame:
    """Those whose own geometry meets the box, wherever their middles are."""
    if not asked.boxes or cells.is_empty():
        return cells
    if cells.select(c.IS_POINT.all()).item():
        return cells.filter(asked.meets(shapely.points(cells["lon", "lat"].to_numpy())))
    network = network_of(asked.project)
    lengths = cells.filter(network.drawable())
    row, lon, lat = network.lines(lengths)
    return lengths.filter(asked.meets(shapely.linestrings(lon, lat, indices=row)))


MEASUREMENTS = [
    MeasurementCollection(*each)
    for each in (
        ("measurement_points", "Measurements at spots", "Current values at a spot.", "Point"),
        (
            "measurement_lines",
            "Measurements over lengths",
            "Current values over a length, along their lane and wheel path.",
            "LineString",
        ),
        (
            "measurements_unplaced",
            "Measurements with no coordinates",
            "Current values that have no place, or are on a site with no centreline.",
            None,
        ),
    )
]
