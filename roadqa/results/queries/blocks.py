"""Finding the rollup's blocks for a selection, and unpacking the cells that are near."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import polars as pl
from django.db import connection
from django.db.models import BooleanField, Exists, OuterRef, Q, QuerySet
from django.db.models.expressions import RawSQL

from roadqa.results.bulk import BATCH, binary_rows
from roadqa.results.models import Block, Test
from roadqa.results.queries.selection import Selection
from roadqa.results.rollup import cells as c
from roadqa.results.rollup.cells import Box
from roadqa.results.rollup.refreshing import owners_of

BLOCKS_AT_ONCE = 1000
# Measurements have these from their test. Their mix may change along it.
OF_WHOLE_TEST = ("tested_on", "site", "lane")


def stored_cells(selection: Selection, level: int, box: Box | None) -> Iterator[pl.DataFrame]:
    blocks = _blocks(selection, level, box).values_list(*c.LAYER, "first_level", "cells")
    for rows in binary_rows(blocks, BLOCKS_AT_ONCE, may_be_large=level == c.EXACT and box is None):
        yield from map(selection.among, _unpacked(rows, selection.range_m, box))


def _blocks(selection: Selection, level: int, box: Box | None) -> QuerySet[Block]:
    search = Q(project=selection.project, first_level__lte=level, last_level__gte=level)
    if selection.quantities:
        search &= Q(quantity__in=selection.quantities)
    for name in ("method", "basis"):
        if names := selection.values(name):
            search &= Q(**{f"{name}__in": names})
    if (tests := selection.values("test")) and len(tests) <= BATCH:
        search &= Q(owner__in=owners_of(tests))
    if (sites := selection.values("site")) and selection.range_m:
        low_m, high_m = np.clip(selection.range_m, -1, c.SITE_STRIDE_M).tolist()
        search &= Q(end__gte=c.along(min(sites), low_m), start__lte=c.along(max(sites), high_m))
    if of_test := [it.as_q() for it in selection.conditions if it.column in OF_WHOLE_TEST]:
        # An owner above 0 is one test.
        is_asked = Exists(Test.objects.filter(*of_test, pk=OuterRef("owner")))
        search &= Q(owner__lt=0) | Q(is_asked)
    return Block.objects.filter(search, _overlapping(box) if box else Q())


def _overlapping(box: Box) -> Q | RawSQL:
    if connection.vendor != "postgresql":
        return Q(east__gte=box[0], north__gte=box[1], west__lte=box[2], south__lte=box[3])
    indexed = "box(point(west, south), point(east, north))"
    return RawSQL(f"{indexed} && box(point(%s, %s), point(%s, %s))", box, BooleanField())


def _unpacked(
    rows: Iterable[Any], range_m: tuple[float, float] | None, box: Box | None
) -> Iterator[pl.DataFrame]:
    """All layers go together, since each frame costs more than a few thousand cells in it."""
    alike = defaultdict(list)
    for *layer, first_level, packed in rows:
        alike[first_level == c.EXACT].append((layer, packed))
    for is_exact, blocks in alike.items():
        layers, parts = zip(*blocks, strict=True)
        packed = c.from_bytes(list(parts), is_exact)
        block = np.repeat(np.arange(len(parts)), [len(it) // packed.itemsize for it in parts])
        near = np.flatnonzero(_is_near(packed, range_m, box))
        if len(near):
            names = pl.DataFrame(list(layers), dict.fromkeys(c.LAYER, pl.String), orient="row")
            yield c.unpack(packed.take(near)).hstack(names[block[near]])


def _is_near(
    packed: np.ndarray, range_m: tuple[float, float] | None, box: Box | None
) -> np.ndarray:
    """Blocks overhang a range or a tile by far, and unpacking is most of the time for either."""
    is_near = np.ones(len(packed), bool)
    if range_m:
        is_near &= (packed["to_m"] >= range_m[0]) & (packed["from_m"] <= range_m[1])
    if box:
        west, south, east, north = c.packed_reach(packed)
        is_near &= (east >= box[0]) & (west <= box[2]) & (north >= box[1]) & (south <= box[3])
    return is_near
