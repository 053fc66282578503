"""The coarse tiers, kept unpacked in memory. A wide view has a block for every test in it.

Blocks never change, so after a change to the results only the new ones are read.
"""

import threading
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import polars as pl
from django.db.models.functions import Length

from roadqa.projects.models import Project
from roadqa.results.bulk import binary_rows, in_batches
from roadqa.results.models import Block
from roadqa.results.rollup import cells as c
from roadqa.results.rollup.summaries import revision_of

# The first and last level of each. The widest views need only the small one.
BANDS = ((12, c.COARSEST), (10, 11))
FINEST = BANDS[-1][0]
# A band that packs into more is read from the database each time.
MOST_BYTES = 32 * 1024**2
ABOUT_BLOCK = {"block": pl.Int64, "first_level": pl.Int8, "last_level": pl.Int8}
ABOUT_BLOCK |= dict.fromkeys(c.LAYER, pl.String)  # type: ignore[arg-type]


@dataclass
class Band:
    revision: str = ""
    cells: pl.DataFrame | None = None
    # A map asks for all of its tiles at the same moment.
    lock: threading.Lock = field(default_factory=threading.Lock)


@lru_cache(maxsize=12)
def _band(*key: object) -> Band:
    return Band()


def wide_cells(project: Project, quantities: tuple[str, ...], level: int) -> pl.LazyFrame | None:
    """All cells that serve this level, each with its `reach`. None if they are not kept."""
    levels = next((band for band in BANDS if band[0] <= level <= band[1]), None)
    if levels is None:
        return None
    band, revision = _band(project.pk, project.created_at, quantities, levels), revision_of(project)
    with band.lock:
        if band.revision != revision:
            band.cells, band.revision = _updated(band.cells, project, quantities, levels), revision
        cells = band.cells
    serves = (pl.col("first_level") <= level) & (pl.col("last_level") >= level)
    return None if cells is None else cells.lazy().filter(serves)


def _updated(
    held: pl.DataFrame | None,
    project: Project,
    quantities: tuple[str, ...],
    levels: tuple[int, int],
) -> pl.DataFrame | None:
    blocks = Block.objects.filter(
        project=project, last_level__gte=levels[0], first_level__lte=levels[1]
    )
    if quantities:
        blocks = blocks.filter(quantity__in=quantities)
    sizes = dict(blocks.values_list("pk", Length("cells")))
    if not sizes or sum(sizes.values()) > MOST_BYTES:
        return None
    kept = [] if held is None else [held.filter(pl.col("block").is_in(list(sizes)))]
    new = sorted(sizes.keys() - {pk for frame in kept for pk in frame["block"].unique()})
    frames = kept + [frame for batch in in_batches(new) for frame in _read(list(batch))]
    return pl.concat(frames, rechunk=True) if frames else None


def _read(ids: list[int]) -> list[pl.DataFrame]:
    blocks = Block.objects.filter(pk__in=ids)
    listed = blocks.values_list("pk", *list(ABOUT_BLOCK)[1:], "cells")
    rows = [row for batch in binary_rows(listed, len(ids)) for row in batch]
    exact, merged = ([it for it in rows if (it[1] == c.EXACT) is side] for side in (True, False))
    return [_unpacked(alike) for alike in (exact, merged) if alike]


def _unpacked(rows: list[tuple]) -> pl.DataFrame:
    is_exact = rows[0][1] == c.EXACT
    packed = c.from_bytes([row[-1] for row in rows], is_exact)
    about = pl.DataFrame([row[:-1] for row in rows], ABOUT_BLOCK, orient="row")
    sizes = [len(row[-1]) // packed.itemsize for row in rows]
    cells = c.unpack(packed).hstack(about[np.repeat(np.arange(len(rows)), sizes)])
    whole = c.as_cells(cells) if is_exact else cells
    return whole.select(*c.COLUMNS, "block", "first_level", "last_level", **c.reach())
