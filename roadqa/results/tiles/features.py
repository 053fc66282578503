"""From cells to a tile's lines, points and dots. The package's docstring lists their properties."""

from functools import cache

import numpy as np
import polars as pl

from roadqa.results.queries.network import Network, network_of
from roadqa.results.queries.reading import cells_at
from roadqa.results.queries.selection import Selection
from roadqa.results.rollup import cells as c
from roadqa.results.rollup import wide
from roadqa.results.tiles.encoding import EXTENT, LINE, POINT, encode_layer
from roadqa.results.tiles.grid import Tile

# From this zoom on, lanes are far enough apart to be drawn each by itself.
LANES_ZOOM = 14
# A crowded tile takes bins up to 2**3 times as long, until it has no more lines than this.
MOST_LINES, COARSER_BY = 3000, 3
LOOK_AHEAD = 2
# In tile widths. A piece at the edge is then made of the same cells in both of its tiles.
MARGIN = 0.12
# A piece in the tile, even a crowded one, holds no value from further beyond its edge than this.
CHANGE_MARGIN = 0.25
CLUSTER = EXTENT // 64
VISIBLE_BINS = 2
PLACE = ("site", "lane", "wheel_path", "side")
BOX = ("west", "south", "east", "north")


def draw_tile(selection: Selection, tile: Tile) -> bytes:
    # A wide tile looks at coarser cells first, since a crowded one has no use for the fine ones.
    first = tile.level + LOOK_AHEAD if tile.level + LOOK_AHEAD >= wide.FINEST else tile.level
    cells = cells_at(selection, first, tile.box(MARGIN))
    if cells.is_empty():
        return b""
    network = network_of(selection.project)
    lengths, points = _parted(cells, tile, network)
    level = _least_level(lengths, tile.level, first)
    if level < first:
        lengths, points = _parted(cells_at(selection, level, tile.box(MARGIN)), tile, network)
    lines = _lines(lengths, tile, level, network) if len(lengths) else b""
    return lines + _points(points, tile, network)


def _parted(cells: pl.DataFrame, tile: Tile, network: Network) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Those that reach the tile: the lengths that can be drawn, and the points."""
    side = pl.col("offset_m").sign().cast(pl.Int64)
    near = cells.lazy().filter(c.reaches(tile.box(MARGIN))).with_columns(side=side)
    both = near.collect(**c.AT_ONCE)
    return both.filter(~c.IS_POINT & network.drawable()), both.filter(c.IS_POINT)


def _least_level(lengths: pl.DataFrame, finest: int, read_at: int) -> int:
    """Counting is far quicker than merging, and rules out the levels that give too many lines."""
    if lengths["count"].sum() <= MOST_LINES:
        return finest
    side = pl.col("site").cast(pl.Int64) * 4 + pl.col("side").fill_null(2) + 1
    place = side * 2**32 + (pl.col("middle_m") / 2.0**read_at).cast(pl.Int64)
    placed = lengths.with_columns(place=place)
    for level in range(finest, finest + COARSER_BY):
        if level < read_at:
            lines = _bins_covered(placed, level)
        else:
            lines = placed.select((pl.col("place") // 2 ** (level - read_at)).n_unique()).item()
        if lines <= MOST_LINES:
            return level
    return finest + COARSER_BY


def _bins_covered(placed: pl.DataFrame, level: int) -> float:
    """The cells of one pass lie end to end, while passes lie on each other."""
    # A cell makes a line for each bin that it covers, unless it has fewer measurements.
    bins = pl.min_horizontal(pl.min_horizontal("weight", c.LENGTH_M) / 2.0**level, "count")
    passes = placed.lazy().group_by(*c.LAYER, "test", "lane", "wheel_path", "place")
    places = passes.agg(bins=bins.sum()).group_by("place").agg(pl.max("bins"))
    return places.select(pl.col("bins").clip(1).sum()).collect(**c.AT_ONCE).item()


def _lines(cells: pl.DataFrame, tile: Tile, least_level: int, network: Network) -> bytes:
    in_lanes, bin_m = tile.z >= LANES_ZOOM, 2.0**tile.level
    keys = (*c.LAYER, *(PLACE if in_lanes else ("site", "side")))
    pieces = _pieces(cells, tile.level, least_level, keys)
    pieces = pieces.sort("tested_on", "test", "site", "from_m")
    rows, part, xy = tile.cut(network.lines(pieces, bin_m / 2, in_lanes))
    lines = encode_layer("lines", LINE, _properties(pieces[rows]), part, xy)
    return lines + _dots(_too_short(pieces, keys, bin_m), tile, network)


def _pieces(
    cells: pl.DataFrame, level: int, least_level: int, keys: tuple[str, ...]
) -> pl.DataFrame:
    agreed = [name for name in ("test", "tested_on", *PLACE) if name not in keys]
    for coarser in range(least_level, level + COARSER_BY + 1):
        apart = ["test"] if "lane" in keys and coarser == level else []
        cells = c.in_bins(cells, coarser, keys, apart, agreed=agreed)
        if len(cells) <= MOST_LINES:
            break
    return cells


def _too_short(pieces: pl.DataFrame, keys: tuple[str, ...], bin_m: float) -> pl.DataFrame:
    """Those that are too short to see, even with the pieces that they join on to."""
    if (pieces["to_m"].to_numpy() - pieces["from_m"].to_numpy() >= VISIBLE_BINS * bin_m).all():
        return pieces.clear()
    ordered = pieces.lazy().with_row_index().sort(*keys, "from_m")
    start = c.along(pl.struct(keys).rle_id(), pl.col("from_m"))
    reached = (start + c.LENGTH_M).cum_max().shift(fill_value=-np.inf)
    chained = ordered.with_columns(chain=(start - reached > bin_m).cum_sum())
    length_m = pl.max("to_m").over("chain") - pl.min("from_m").over("chain")
    return chained.filter(length_m < VISIBLE_BINS * bin_m).sort("index").collect(**c.AT_ONCE)


def _dots(pieces: pl.DataFrame, tile: Tile, network: Network) -> bytes:
    return _spots("dots", _within(pieces, tile), network) if len(pieces) else b""


def _points(cells: pl.DataFrame, tile: Tile, network: Network) -> bytes:
    if cells.is_empty() or (spots := _within(cells, tile)).is_empty():
        return b""
    grid = {"column": pl.col("x") // CLUSTER, "row": pl.col("y") // CLUSTER}
    box = {name: (pl.min if name in BOX[:2] else pl.max)(name) for name in BOX}
    agreed = ("test", "tested_on", *PLACE)
    clusters = c.merge(spots, (*c.LAYER, *grid), agreed, grid | c.reach(), **box).lazy()
    boxed = clusters.with_columns(pl.when(pl.col("test").is_null()).then(pl.col(BOX)))
    ordered = boxed.sort("tested_on", "test", "row", "column").collect(**c.AT_ONCE)
    return _spots("points", _within(ordered, tile), network)


def _within(cells: pl.DataFrame, tile: Tile) -> pl.DataFrame:
    xy = np.floor(tile.project(cells["lon"].to_numpy(), cells["lat"].to_numpy())).astype(np.int64)
    is_inside = ((xy >= 0) & (xy < EXTENT)).all(axis=1)
    inside = cells if is_inside.all() else cells[np.flatnonzero(is_inside)]
    return inside.hstack(list(map(pl.Series, "xy", xy[is_inside].T)))


def _spots(name: str, spots: pl.DataFrame, network: Network) -> bytes:
    xy = np.column_stack([spots["x"].to_numpy(), spots["y"].to_numpy()])
    properties = _properties(spots).hstack([network.bearings(spots).alias("bearing")])
    return encode_layer(name, POINT, properties, np.arange(len(spots)), xy)


def _properties(features: pl.DataFrame) -> pl.DataFrame:
    optional = (name for name in (*c.INTERVAL, *BOX) if name in features)
    return features.select(pl.col(*c.LAYER, "value", "min", "max", *optional), *_whereabouts())


@cache
def _whereabouts() -> list[pl.Expr]:
    path, has_site = pl.col("wheel_path").cast(pl.String), pl.col("site").is_not_null()
    return [
        pl.col("count", "test", "site", "lane", "side").cast(pl.Int64),
        *(pl.when(has_site).then(name) for name in ("from_m", "to_m")),
        pl.when(has_site).then(pl.col("offset_m").round(1)),
        pl.when(path != "").then(path),
        pl.col("tested_on").cast(pl.String).alias("date"),
    ]
