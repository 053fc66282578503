"""The strip chart's series: measurements along one site, merged to the chart's resolution."""

import json
import math
from dataclasses import replace

import numpy as np
import polars as pl

from roadqa.projects.models import Site
from roadqa.results.queries.reading import cells_at
from roadqa.results.queries.selection import Selection
from roadqa.results.rollup import cells as c

SERIES = (*c.LAYER, "lane", "wheel_path")
# Many lanes, or many passes over one, widen the bins rather than flood the chart.
MOST_PIECES = 12_000
SHORTEST_RANGE_M = 0.001


def strip_json(selection: Selection, site: Site, bins: int) -> str:
    low_m, high_m = (min(max(end, 0), site.length_m) for end in selection.range_m or (0, math.inf))
    level = math.ceil(math.log2(max(high_m - low_m, SHORTEST_RANGE_M) / bins))
    cells = cells_at(replace(selection, range_m=selection.range_m or (low_m, high_m)), level)
    level, pieces = _pieces(cells, level, bins)
    head = json.dumps({"site": site.pk, "from_m": low_m, "to_m": high_m, "bin_m": 2.0**level})
    # Polars writes numbers many times faster than Python does.
    return f'{head[:-1]}, "series": {_series(pieces).write_json()}}}'


def _pieces(cells: pl.DataFrame, level: int, bins: int) -> tuple[int, pl.DataFrame]:
    """Each point test stands alone for as long as there is room for them all."""
    has_room = np.count_nonzero(cells["longest_m"].to_numpy() == 0) <= bins
    whole = c.IS_POINT if has_room else None
    pieces = c.in_bins(cells, level, SERIES, ["test"], whole, agreed=["test"])
    while len(pieces) > MOST_PIECES and level < c.COARSEST:
        level += 1
        pieces = c.in_bins(pieces, level, SERIES, ["test"], whole, agreed=["test"])
    return level, pieces


def _series(pieces: pl.DataFrame) -> pl.DataFrame:
    named = pieces.lazy().rename({"value": "mean", "is_point": "points"})
    ordered = named.sort("from_m", "to_m", "test")
    short = ordered.with_columns(
        pl.col("from_m", "to_m").round(3), pl.col("^(mean|min|max|low|high)$").cast(pl.Float32)
    )
    lists = ["mean", "min", "max", *(name for name in c.INTERVAL if name in pieces)]
    series = short.group_by(*SERIES, "points").agg("from_m", "to_m", *lists, "count", "test")
    if "low" in pieces:
        series = series.with_columns(pl.col(c.INTERVAL).list.drop_nulls())
    return series.sort(*SERIES, "points").collect(**c.AT_ONCE)
