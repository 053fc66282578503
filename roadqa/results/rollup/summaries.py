"""Counts and extents of measurements, in a form that adds up across slabs and owners."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import polars as pl
from django.db.models import Count, Max, QuerySet

from roadqa.projects.models import Project
from roadqa.results.bulk import in_batches
from roadqa.results.classes import NAMERS
from roadqa.results.models import Summary
from roadqa.results.rollup.cells import LAYER
from roadqa.results.rollup.rows import with_conversions
from roadqa.web.prepared import fetched, prepared

SAMPLE_SIZE = 50
_SITE = pl.Struct({"site": pl.Int64, "count": pl.Int64, "from_m": pl.Float64, "to_m": pl.Float64})
SCHEMA: dict[str, Any] = {
    **dict.fromkeys(LAYER, pl.String),
    **dict.fromkeys(("count", "unplaced", "unmapped"), pl.Int64),
    **dict.fromkeys(("min", "max", "west", "south", "east", "north"), pl.Float64),
    **dict.fromkeys(("date_from", "date_to"), pl.String),
    **dict.fromkeys(("lane", "mix"), pl.List(pl.Int64)),
    **dict.fromkeys(("wheel_path", "conversion"), pl.List(pl.String)),
    "has_lengths": pl.Boolean,
    # Values at even ranks, each standing for an equal share of `count`.
    "sample": pl.List(pl.Float64),
    "sites": pl.List(_SITE),
    # The ids that occur, of a quantity that has classes.
    "classes": pl.List(pl.Int64),
}


def summarise(measurements: pl.DataFrame, by: Sequence[str] = ()) -> pl.DataFrame:
    """One row in SCHEMA for each quantity, method and basis."""
    keys, lon, lat = [*by, *LAYER], pl.col("lon"), pl.col("lat")
    named = with_conversions(measurements).with_columns(pl.col("wheel_path").cast(pl.String))
    facts = named.group_by(keys).agg(
        pl.col("lane", "mix", "wheel_path", "conversion").drop_nulls().unique(),
        classes=pl.col("value").filter(pl.col("quantity").is_in(list(NAMERS))).unique(),
        count=pl.len(),
        unplaced=(lon.is_null() & pl.col("from_m").is_null()).sum(),
        unmapped=lon.null_count(),
        has_lengths=(pl.col("to_m") > pl.col("from_m")).any(),
        min=pl.col("value").min(),
        max=pl.col("value").max(),
        west=lon.min(),
        south=lat.min(),
        east=lon.max(),
        north=lat.max(),
        date_from=pl.col("tested_on").min(),
        date_to=pl.col("tested_on").max(),
    )
    whole = facts.join(_samples(named, keys), keys).join(_sites(named, keys), keys, "left")
    return whole.select(*by, *(pl.col(name).cast(kind) for name, kind in SCHEMA.items()))


def _samples(measurements: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    step = pl.len().over(keys) // SAMPLE_SIZE + 1
    ranked = measurements.select(*keys, "value").sort("value")
    chosen = ranked.filter(pl.int_range(pl.len()).over(keys) % step == step // 2)
    return chosen.group_by(keys).agg(sample="value")


def _sites(measurements: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    on_sites = measurements.drop_nulls(["site", "from_m"]).group_by(*keys, "site")
    extents = on_sites.agg(pl.len().alias("count"), pl.min("from_m"), pl.max("to_m"))
    return extents.group_by(keys).agg(sites=pl.struct("site", "count", "from_m", "to_m"))


def as_text(summaries: pl.DataFrame) -> pl.Series:
    return summaries.select(list(SCHEMA)).to_struct().struct.json_encode()


def stored_summaries(project: Project) -> pl.DataFrame:
    """A summary never changes, so only those that this process has not seen are read."""
    held, stored = _held(project.pk, project.created_at), Summary.objects.filter(project=project)
    before, ids = held[0], set(stored.values_list("pk", flat=True))
    new = sorted(ids.difference(before["id"].to_list()))
    fresh = (stored.filter(pk__in=batch).values_list("pk", "facts") for batch in in_batches(new))
    kept = before.filter(pl.col("id").is_in(list(ids)))
    held[0] = now = pl.concat([kept, *map(_decoded, fresh)], rechunk=True)
    return now.drop("id")


@lru_cache(maxsize=16)
def _held(*project: object) -> list[pl.DataFrame]:
    return [_decoded([])]


def _decoded(rows: Iterable[tuple[int, str]]) -> pl.DataFrame:
    texts = pl.DataFrame(list(rows), {"id": pl.Int64, "facts": pl.String}, orient="row")
    return texts.with_columns(pl.col("facts").str.json_decode(pl.Struct(SCHEMA))).unnest("facts")


def bounds_of(project: Project) -> tuple[Any, ...]:
    """West, south, east and north, of points and of the middles of lengths."""
    return stored_summaries(project).select(pl.min("west", "south"), pl.max("east", "north")).row(0)


def revision_of(project: Project) -> str:
    """Ids are never reused, so any change gives a new highest id or a smaller count."""
    [(_, highest, count)] = fetched(_highest_and_count(project.pk)) or [(None, None, 0)]
    return f"{project.created_at.isoformat()} {highest} {count}"


@prepared
def _highest_and_count(project_id: int) -> QuerySet[Summary, Any]:
    summaries = Summary.objects.filter(project=project_id)
    return summaries.values_list("project").annotate(Max("pk"), Count("pk"))
