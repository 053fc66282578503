"""Rows of the measurement table as data frames, a slab at a time."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import polars as pl
from django.core.exceptions import EmptyResultSet
from django.db import connection, models
from django.db.models.functions import Cast

from roadqa.results.bulk import in_batches
from roadqa.results.models import Measurement, Test
from roadqa.results.rollup.cells import IDS, LAYER, PATHS

FETCHED = 10_000
_NUMBERS = ("value", "uncertainty", "from_m", "to_m", "offset_m", "lon", "lat")
SCHEMA: dict[str, Any] = {
    "id": pl.Int64,
    **dict.fromkeys(IDS, pl.UInt32),
    **dict.fromkeys(_NUMBERS, pl.Float64),
    **dict.fromkeys((*LAYER, "wheel_path", "tested_on"), pl.String),
}


def slabs(measurements: models.QuerySet[Measurement], size: int) -> Iterator[pl.DataFrame]:
    """From one statement, so a write in the meantime can neither double a row nor drop one."""
    # SQLite would parse each date in Python.
    rows = measurements.values_list(*list(SCHEMA)[:-1], Cast("tested_on", models.TextField()))
    held = []
    for frame in fetched_frames(rows, SCHEMA, min(size, FETCHED)):
        held.append(frame)
        if sum(map(len, held)) >= size:
            yield _typed(pl.concat(held, rechunk=True))
            held = []
    if held:
        yield _typed(pl.concat(held, rechunk=True))


def fetched_frames(
    rows: models.QuerySet[Any, Any], schema: dict[str, Any], size: int = FETCHED
) -> Iterator[pl.DataFrame]:
    """Of a `values_list`, as the database gives it: without the ORM's work on each row."""
    with suppress(EmptyResultSet), connection.chunked_cursor() as cursor:
        cursor.execute(*rows.query.sql_with_params())
        while fetched := cursor.fetchmany(size):
            yield _frame(fetched, schema)


def as_frame(rows: Sequence[tuple[Any, ...]]) -> pl.DataFrame:
    return _typed(_frame(rows, SCHEMA))


def _frame(rows: Sequence[tuple[Any, ...]], schema: dict[str, Any]) -> pl.DataFrame:
    """Polars takes columns three times as fast as rows."""
    return pl.DataFrame(dict(zip(schema, zip(*rows, strict=True), strict=False)), schema)


def _typed(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(
        pl.col("wheel_path").cast(PATHS), pl.col("tested_on").str.to_date("%Y-%m-%d")
    )


def with_conversions(measurements: pl.DataFrame) -> pl.DataFrame:
    """Adds how each value was worked out from another. A derived value brings its own note."""
    if "conversion" in measurements:
        return measurements
    notes = [
        (test_id, quantity, note)
        for batch in in_batches(measurements["test"].drop_nulls().unique().to_list())
        for test_id, its_notes in Test.objects.filter(pk__in=batch)
        .exclude(analysis__notes={})
        .values_list("pk", "analysis__notes")
        for quantity, note in (its_notes or {}).items()
    ]
    schema = {"test": pl.UInt32, "quantity": pl.String, "conversion": pl.String}
    known = pl.DataFrame(notes, schema, orient="row")
    return measurements.join(known, ["test", "quantity"], "left", maintain_order="left")
