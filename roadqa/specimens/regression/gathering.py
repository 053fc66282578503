"""Reads a project's values and pairs them. A pairing is kept until its own values change."""

from functools import lru_cache
from typing import Any

import polars as pl

from roadqa.projects.models import Project
from roadqa.projects.names import name_words
from roadqa.projects.placing import accuracy_of
from roadqa.results.bulk import in_batches
from roadqa.results.models import Test
from roadqa.results.queries.reading import measurements_of
from roadqa.results.queries.selection import Condition, Selection
from roadqa.results.rollup.rows import as_frame
from roadqa.specimens.regression.sources import SAND_PATCH, Source
from roadqa.specimens.regression.stamps import stamp_of
from workers.contract import Basis
from workers.texture.pairing import Pairing, Reach, pair
from workers.texture.quantities import BPN, BPN20, F8

COUNTED_BASES = (Basis.MEASURED.value, Basis.VALIDATED.value)
COUNTED = Condition("basis", "in", COUNTED_BASES)
# A stationary laser's single short length stands for a spot.
LONGEST_SPOT_M = 5.0
VALUE_COLUMNS = (
    *("id", "test", "value", "basis", "site", "lane", "wheel_path", "mix", "tested_on"),
    *("from_m", "to_m", "offset_m", "lon", "lat"),
)
TEST_SCHEMA: dict[str, Any] = {
    "test": pl.UInt32,
    "name": pl.String,
    "is_point": pl.Boolean,
    "point": pl.Int64,
    "layer": pl.String,
    "laid_on": pl.Date,
    "accuracy_m": pl.Float64,
}


def pendulum_pairing(project: Project, revision: str, source: Source, reach: Reach) -> Pairing:
    stamp = stamp_of(project, revision, BPN20.key)
    if not has_pendulums(project, revision):
        # Most projects have none, and their laser runs need not be read.
        return _unmatched(project, stamp)
    textures = stamp_of(project, revision, source.depth, F8.key, method=source.method)
    return _pairing(project, stamp, textures, source, reach)


def has_pendulums(project: Project, revision: str) -> bool:
    return not _pendulums(project, stamp_of(project, revision, BPN20.key)).is_empty()


def sand_patch_pairing(project: Project, source: Source, reach: Reach) -> Pairing:
    patches = _textures(project, SAND_PATCH)
    return pair(patches, patches if patches.is_empty() else _textures(project, source), reach)


def uncorrected_tests(project: Project, revision: str) -> pl.DataFrame:
    """Pendulum tests that have a reading but no BPN20."""
    return _uncorrected(project, stamp_of(project, revision, BPN.key, BPN20.key))


@lru_cache(maxsize=32)
def _pairing(project: Project, stamp: str, textures: str, source: Source, reach: Reach) -> Pairing:
    return pair(_pendulums(project, stamp), _textures(project, source), reach)


@lru_cache(maxsize=32)
def _unmatched(project: Project, stamp: str) -> Pairing:
    none = _pendulums(project, stamp)
    return pair(none, none.with_columns(f8=pl.col("value")), Reach())


@lru_cache(maxsize=32)
def _uncorrected(project: Project, stamp: str) -> pl.DataFrame:
    readings = _values(project, BPN.key).join(_values(project, BPN20.key), "test", "anti")
    return _described(readings).sort("id")


@lru_cache(maxsize=32)
def _pendulums(project: Project, stamp: str) -> pl.DataFrame:
    return _described(_values(project, BPN20.key))


def _textures(project: Project, source: Source) -> pl.DataFrame:
    by_method = Condition("method", "in", (source.method,))
    depths = _described(_values(project, source.depth, by_method))
    f8 = _values(project, F8.key, by_method).group_by("test").agg(f8=pl.mean("value"))
    return (depths.filter("is_point") if source.spots_only else depths).join(f8, "test", "left")


def _values(project: Project, quantity: str, *conditions: Condition) -> pl.DataFrame:
    frames = list(measurements_of(Selection(project, (quantity,), (COUNTED, *conditions))))
    return pl.concat([frame.select(VALUE_COLUMNS) for frame in frames or [as_frame([])]])


def _described(values: pl.DataFrame) -> pl.DataFrame:
    tests = _tests(values["test"].unique().to_list())
    is_point, path = pl.col("is_point"), pl.col("wheel_path")
    is_short = (pl.col("to_m") - pl.col("from_m")).fill_null(0) <= LONGEST_SPOT_M
    return values.join(tests, "test").with_columns(
        is_spot=is_point | (is_short & pl.col("test").is_unique()),
        wheel_path=pl.when(path != "").then(path),
        # A run with no lane is only drawn on the centreline.
        offset_m=pl.when(is_point | pl.col("lane").is_not_null()).then("offset_m"),
    )


def _tests(ids: list[int]) -> pl.DataFrame:
    fields = ("pk", "name", "shape", "test_point", "layer", "laid_on", "source", "accuracy_m")
    rows = [
        (
            *(test.pk, test.name, test.shape == Test.Shape.POINT, test.test_point),
            " ".join(name_words(test.layer)) if test.layer else None,
            *(test.laid_on, accuracy_of(test)),
        )
        for batch in in_batches(ids)
        for test in Test.objects.filter(pk__in=batch).order_by().values_list(*fields, named=True)
    ]
    return pl.DataFrame(rows, TEST_SCHEMA, orient="row")
