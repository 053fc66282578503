"""Measurements with their names, stations and units, as the table and the exports show them."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import polars as pl
from django.db.models import Model, QuerySet

from roadqa.projects.models import Lane, Mix, Project, Site
from roadqa.projects.road import road_of
from roadqa.results.bulk import in_batches
from roadqa.results.classes import NAMERS, classes_of
from roadqa.results.models import Measurement, Test
from roadqa.results.queries.layers import all_quantities
from roadqa.results.queries.reading import base_of, derive, split, stretches_in
from roadqa.results.queries.selection import Selection
from roadqa.results.queries.shapes import MeasurementRow
from roadqa.results.rollup.cells import INTERVAL
from roadqa.results.rollup.rows import slabs, with_conversions
from workers.geometry.stations import format_station

SLAB_ROWS = 20_000
COLUMNS = tuple(MeasurementRow().fields)
NAMED: dict[str, type[Model]] = {"test": Test, "mix": Mix, "site": Site, "lane": Lane}
# At a station equation, a length ends with the station behind it.
JUST_BEFORE_M = 1e-6


def named_rows(selection: Selection, ids: list[int] | None = None) -> Iterator[pl.DataFrame]:
    """From the table itself, in order of id, and in frames of bounded size."""
    name = Namer(selection.project)
    stored, derived = split(selection)
    if stored:
        yield from map(name, _rows(stored, ids))
    for rows in stretches_in(selection):
        yield name(rows if ids is None else rows.filter(pl.col("id").is_in(ids)))
    for each in derived:
        for base in _rows(base_of(selection, each), ids):
            yield name(derive(selection, each, base))


def stored_rows(selection: Selection) -> QuerySet[Measurement]:
    chosen = Measurement.objects.filter(selection.as_q()).order_by("pk")
    return chosen.filter(quantity__in=selection.quantities) if selection.quantities else chosen


def _rows(selection: Selection, ids: list[int] | None) -> Iterator[pl.DataFrame]:
    if ids == []:
        return iter(())
    chosen = stored_rows(selection)
    if ids is not None:
        chosen = chosen.filter(pk__in=[abs(pk) for pk in ids])
    return (slab.filter(selection.as_expression()) for slab in slabs(chosen, SLAB_ROWS))


def names_of(column: str, ids: pl.Series, spelt: Callable[[str], str] = str) -> pl.Expr:
    rows: QuerySet[Any] = NAMED[column]._default_manager.order_by()
    names = {
        pk: spelt(name)
        for batch in in_batches(ids.drop_nulls().unique().to_list())
        for pk, name in rows.filter(pk__in=batch).values_list("pk", "name")
    }
    return looked_up(column, names)


def looked_up(column: str, texts: dict[Any, str]) -> pl.Expr:
    if not texts:
        return pl.lit(None, pl.String)
    return pl.col(column).replace_strict(texts, default=None, return_dtype=pl.String)


def units_of(project: Project) -> pl.Expr:
    units = {key: quantity.unit for key, quantity in all_quantities(project).items()}
    return looked_up("quantity", units).fill_null("")


def class_names_of(project: Project) -> pl.Expr:
    names = pl.lit(None, pl.String)
    for key in NAMERS:
        known = {float(pk): look.name for pk, look in classes_of(project, key).items()}
        names = pl.when(pl.col("quantity") == key).then(looked_up("value", known)).otherwise(names)
    return names


class Namer:
    def __init__(self, project: Project):
        self.project = project
        self.unit = units_of(project)
        self.class_name = class_names_of(project)

    def __call__(self, rows: pl.DataFrame) -> pl.DataFrame:
        return (
            with_conversions(rows)
            .with_columns(
                *(names_of(column, rows[column]).alias(f"{column}_name") for column in NAMED),
                *(pl.lit(None, pl.Float64).alias(name) for name in INTERVAL if name not in rows),
                *self._stations(rows),
                pl.col("wheel_path").cast(pl.String),
                unit=self.unit,
                class_name=self.class_name,
                date="tested_on",
            )
            .select(COLUMNS)
        )

    def _stations(self, rows: pl.DataFrame) -> list[pl.Series]:
        stations_m, labels = np.full((len(rows), 2), np.nan), np.full((len(rows), 2), None)
        ends_m = rows.select("from_m", "to_m").to_numpy()
        on_sites = rows.with_row_index().drop_nulls(["site", "from_m"]).group_by("site")
        chosen = dict(on_sites.agg("index").iter_rows())
        for site in self.project.sites.filter(pk__in=chosen):
            index = chosen[site.pk]
            stations_m[index] = _stations_m(site, ends_m[index])
            labels[index] = _labels(stations_m[index], site.station_unit)
        return [
            column
            for end, name in enumerate(("from_station", "to_station"))
            for column in (
                pl.Series(name, labels[:, end].tolist(), pl.String),
                pl.Series(f"{name}_m", stations_m[:, end], nan_to_null=True),
            )
        ]


def _stations_m(site: Site, ends_m: np.ndarray) -> np.ndarray:
    at = road_of(site).stationing.station_at
    stations_m, behind_m = at(ends_m), at(ends_m[:, 1] - JUST_BEFORE_M)
    jumps = (ends_m[:, 1] > ends_m[:, 0]) & (np.abs(stations_m[:, 1] - behind_m) > 1e-3)
    stations_m[jumps, 1] = behind_m[jumps].round(5)
    return stations_m


def _labels(stations_m: np.ndarray, unit: str) -> np.ndarray:
    """Neighbouring lengths share their ends, so each station is written out only once."""
    distinct, index = np.unique(stations_m, return_inverse=True)
    return np.array([format_station(m, unit) for m in distinct.tolist()], object)[index]
