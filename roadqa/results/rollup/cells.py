"""Cells as data frames: how they are merged, and how they are packed into bytes."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from roadqa.projects.models import WheelPath
from roadqa.results.classes import NAMERS

EXACT, COARSEST = -16, 24
LAYER = ("quantity", "method", "basis")
# A stored cell never mixes these, so that each can be filtered on.
IDENTITY = ("test", "site", "lane", "mix", "wheel_path", "tested_on")
IDS = ("test", "site", "lane", "mix")
PATHS = pl.Enum(["", *WheelPath.values])
# Longer than any road.
SITE_STRIDE_M = 1e7
# The shortest degree of latitude.
DEGREE_M = 110_500.0
# West, south, east and north.
Box = tuple[float, float, float, float]

_SHARED = [
    *((name, "<u4") for name in IDS),
    ("wheel_path", "u1"),
    ("tested_on", "<M8[D]"),
    *((name, "<f8") for name in ("from_m", "to_m", "lon", "lat", "value")),
    ("offset_m", "<f4"),
]
EXACT_LAYOUT = np.dtype([*_SHARED, ("id", "<i8"), ("uncertainty", "<f4")])
MERGED_LAYOUT = np.dtype(
    [
        *_SHARED,
        *((name, "<f8") for name in ("min", "max", "weight", "middle_m", "longest_m")),
        ("count", "<u4"),
    ]
)
COLUMNS = (*LAYER, *(MERGED_LAYOUT.names or ()))
INTERVAL = ("low", "high")

# Planning a query, or streaming it, takes longer than running it on a tile's few cells.
AT_ONCE: dict[str, Any] = {"engine": "in-memory", "optimizations": pl.QueryOptFlags.none()}

LENGTH_M = (pl.col("to_m") - pl.col("from_m")).fill_null(0.0)
IS_POINT = pl.col("longest_m") == 0


def along(site: Any, distance_m: Any) -> Any:
    """One number for a place on any site, which sorts by site and then by distance."""
    return site * SITE_STRIDE_M + distance_m


@cache
def reach() -> dict[str, pl.Expr]:
    """A box that holds a cell, however the road bends."""
    north = (LENGTH_M + 1) / DEGREE_M
    east = north / pl.col("lat").radians().cos()
    lon, lat = pl.col("lon"), pl.col("lat")
    # One that may cross the 180th meridian is looked for on both sides of it.
    east = pl.when(lon.abs() + east > 180).then(360).otherwise(east)
    return {"west": lon - east, "south": lat - north, "east": lon + east, "north": lat + north}


def packed_reach(packed: Any) -> tuple[np.ndarray, ...]:
    """The same box, for cells that are still packed."""
    lon, lat = packed["lon"], packed["lat"]
    north = (np.nan_to_num(packed["to_m"] - packed["from_m"]) + 1) / DEGREE_M
    east = north / np.cos(np.radians(lat))
    east[np.abs(lon) + east > 180] = 360
    return lon - east, lat - north, lon + east, lat + north


def reaches(box: Sequence[float], is_known: bool = False) -> pl.Expr:
    """`is_known` says that the cells have their `reach` as columns already."""
    its = {name: pl.col(name) if is_known else edge for name, edge in reach().items()}
    west, south, east, north = box
    across = (its["east"] >= west) & (its["west"] <= east)
    return across & (its["north"] >= south) & (its["south"] <= north)


def as_cells(measurements: pl.DataFrame) -> pl.DataFrame:
    """Lengths weigh in by their length, and points equally. The two are never merged."""
    return measurements.with_columns(
        min="value",
        max="value",
        weight=pl.when(LENGTH_M > 0).then(LENGTH_M).otherwise(1.0),
        middle_m=(pl.col("from_m") + pl.col("to_m")) / 2,
        longest_m=LENGTH_M,
        count=pl.lit(1, pl.UInt32),
    )


def in_bins(
    cells: pl.DataFrame,
    level: int,
    keys: Sequence[str],
    apart: Sequence[str] = (),
    whole: pl.Expr | None = None,
    agreed: Sequence[str] = (),
) -> pl.DataFrame:
    """Merges cells that agree in `keys` and have their middles in one bin.

    One that is as long as a bin, or is `whole`, merges only with others that have its ends and
    agree in `apart`. Bins nest, so merging in steps gives what merging at once would.
    """
    bin_m = 2.0**level
    is_long = pl.col("longest_m") >= bin_m
    is_whole = is_long if whole is None else is_long | whole
    bins = {
        "is_point": IS_POINT,
        "bin": pl.when(is_whole).then("from_m").otherwise(pl.col("middle_m") // bin_m),
        "bin_end": pl.when(is_whole).then("to_m"),
        **{f"own_{name}": pl.when(is_whole).then(name) for name in apart},
    }
    return merge(cells, [*keys, *bins], agreed, bins)


def merge(
    cells: pl.DataFrame,
    keys: Sequence[str],
    agreed: Sequence[str],
    added: dict[str, pl.Expr],
    **more: pl.Expr,
) -> pl.DataFrame:
    """A column in `agreed` is kept where all that is merged has one value, and is else null.

    `cells` has a `quantity`, so that different classes stay apart. `added` joins it first.
    """
    means = tuple(name for name in ("value", "lon", "lat", "offset_m", *INTERVAL) if name in cells)
    terms, totals, results = _merging(means, tuple(agreed), tuple(NAMERS))
    groups = cells.lazy().with_columns(*terms, **added).group_by(*keys, "own_class")
    finished = groups.agg(*totals, **more).with_columns(results)
    return finished.drop("^(sum|least|most|own)_.*$").collect(**AT_ONCE)


@cache
def _merging(
    means: tuple[str, ...], agreed: tuple[str, ...], with_classes: tuple[str, ...]
) -> tuple[list[pl.Expr], ...]:
    """What is worked out for each cell, then for each group, and then from that."""
    codes = {name: pl.col(name).to_physical().cast(pl.Int64).fill_null(-1) for name in agreed}
    terms = [
        pl.when(pl.col("quantity").is_in(list(with_classes))).then("value").alias("own_class"),
        (pl.col(means).cast(pl.Float64) * pl.col("weight")).name.prefix("sum_"),
        *(code.alias(f"code_{name}") for name, code in codes.items()),
    ]
    totals = [
        pl.col("from_m", "min", "middle_m").min(),
        pl.col("to_m", "max", "longest_m").max(),
        pl.col("weight", "count", *(f"sum_{name}" for name in means)).sum(),
        pl.col(*means, *agreed).first(),
        *(pl.col(f"code_{name}").min().alias(f"least_{name}") for name in agreed),
        *(pl.col(f"code_{name}").max().alias(f"most_{name}") for name in agreed),
    ]
    return terms, totals, [*map(_mean, means), *map(_if_agreed, agreed)]


def _mean(name: str) -> pl.Expr:
    """A lone value is passed on as it is, without the rounding of a weighted mean."""
    is_lone = (pl.col("count") == 1) | pl.col(name).is_null()
    if name == "value":
        is_lone |= pl.col("min") == pl.col("max")
    mean = pl.col(f"sum_{name}") / pl.col("weight")
    return pl.when(is_lone).then(name).otherwise(mean).cast(pl.Float64).alias(name)


def _if_agreed(name: str) -> pl.Expr:
    return pl.when(pl.col(f"least_{name}") == pl.col(f"most_{name}")).then(name).alias(name)


def pack(cells: pl.DataFrame, layout: np.dtype) -> np.ndarray:
    plain = cells.with_columns(pl.col(IDS).fill_null(0), pl.col("wheel_path").to_physical())
    packed = np.empty(len(cells), layout)
    for name in layout.names or ():
        packed[name] = plain[name].to_numpy()
    return packed


def from_bytes(blocks: Sequence[bytes | memoryview], is_exact: bool) -> np.ndarray:
    return np.frombuffer(b"".join(blocks), EXACT_LAYOUT if is_exact else MERGED_LAYOUT)


def unpack(packed: np.ndarray) -> pl.DataFrame:
    columns = {
        name: pl.Series(np.ascontiguousarray(packed[name]), nan_to_null=True)
        for name in packed.dtype.names or ()
    }
    for name in IDS:
        if len(absent := np.flatnonzero(packed[name] == 0)):
            columns[name] = columns[name].scatter(absent, None)
    columns["offset_m"] = columns["offset_m"].cast(pl.Float64)
    columns["wheel_path"] = _paths()[packed["wheel_path"].astype(np.uint32)]
    return pl.DataFrame(columns)


@cache
def _paths() -> pl.Series:
    return pl.Series(PATHS.categories, dtype=PATHS)
