"""From a slab of measurements to its blocks. A stack is one owner's cells of one layer."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from roadqa.results.rollup import cells as c

BLOCK_CELLS = 256
# A coarser tier is stored only once it is this many times smaller, so sparse data is stored once.
SHRINKS_BY = 3
FEW_CELLS = 4
FINEST_MERGED = -4
BLOCK_FIELDS = (
    *("owner", *c.LAYER, "first_level", "last_level"),
    *("start", "end", "west", "south", "east", "north", "cells"),
)


def blocks_of(slab: pl.DataFrame) -> Iterator[tuple[Any, ...]]:
    """The BLOCK_FIELDS of each. `slab` has an `owner` for each measurement."""
    stacks = slab.select("owner", *c.LAYER).unique().with_row_index("stack")
    exact = slab.join(stacks, ["owner", *c.LAYER]).drop("owner", "method", "basis")
    ends = np.full(len(stacks), c.COARSEST)
    for level, tier in reversed([(c.EXACT, exact), *_merged_tiers(c.as_cells(exact), len(stacks))]):
        served = stacks.with_columns(first_level=level, last_level=pl.Series(ends))
        yield from _blocks(tier, served, c.EXACT_LAYOUT if level == c.EXACT else c.MERGED_LAYOUT)
        ends[tier["stack"].to_numpy()] = level - 1


def _merged_tiers(cells: pl.DataFrame, stacks: int) -> Iterator[tuple[int, pl.DataFrame]]:
    stored = _sizes(cells, stacks)
    fewest = _sizes(cells.select("stack", "test").unique(), stacks)
    for level in range(FINEST_MERGED, c.COARSEST):
        can_shrink = (stored > FEW_CELLS) & (stored >= SHRINKS_BY * fewest)
        cells = _only(cells, can_shrink)
        if cells.is_empty():
            return
        if not _may_shrink(cells, level, stored):
            continue
        cells = c.in_bins(cells, level, ("stack", "quantity", *c.IDENTITY))
        sizes = _sizes(cells, stacks)
        has_shrunk = can_shrink & (sizes * SHRINKS_BY <= stored)
        if has_shrunk.any():
            stored = np.where(has_shrunk, sizes, stored)
            yield level, _only(cells, has_shrunk)


def _may_shrink(cells: pl.DataFrame, level: int, stored: np.ndarray) -> bool:
    """Counting the bins is far quicker than merging, which leaves at least one cell in each."""
    if not (cells["longest_m"] < 2.0**level).any():
        return False
    bins = cells.select("stack", "test", pl.col("middle_m") // 2.0**level).unique()
    sizes = _sizes(bins, len(stored))
    return bool(((sizes > 0) & (sizes * SHRINKS_BY <= stored)).any())


def _sizes(cells: pl.DataFrame, stacks: int) -> np.ndarray:
    return np.bincount(cells["stack"].to_numpy(), minlength=stacks)


def _only(cells: pl.DataFrame, stacks: np.ndarray) -> pl.DataFrame:
    return cells.filter(stacks[cells["stack"].to_numpy()])


def _blocks(tier: pl.DataFrame, stacks: pl.DataFrame, layout: np.dtype) -> Iterator[Any]:
    ordered = tier.sort("stack", "site", "from_m", "lon")
    packed = c.pack(ordered, layout)
    extents = _extents(ordered).join(stacks, "stack")
    for *fields, first, size in extents.select(*BLOCK_FIELDS[:-1], "first", "size").iter_rows():
        yield (*fields, packed[first : first + size].tobytes())


def _extents(ordered: pl.DataFrame) -> pl.DataFrame:
    placed = ordered.with_row_index("first").with_columns(
        block=pl.int_range(pl.len()).over("stack") // BLOCK_CELLS,
        start=c.along(pl.col("site"), pl.col("from_m")),
        end=c.along(pl.col("site"), pl.col("to_m")),
        **c.reach(),
    )
    return placed.group_by("stack", "block", maintain_order=True).agg(
        pl.col("first", "start", "west", "south").min(),
        pl.col("end", "east", "north").max(),
        size=pl.len(),
    )
