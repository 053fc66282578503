"""Keeps the rollup equal to the measurement table, by rebuilding the owners that changed."""

from collections.abc import Collection, Sequence

import polars as pl
from django.db import models, transaction

from roadqa.projects.locking import lock_project
from roadqa.results.bulk import in_batches, insert_rows
from roadqa.results.models import Block, Measurement, Redraw, Summary, Test
from roadqa.results.rollup.pyramid import BLOCK_FIELDS, blocks_of
from roadqa.results.rollup.redraws import Outline, note_change, outlines_in
from roadqa.results.rollup.rows import slabs
from roadqa.results.rollup.summaries import as_text, summarise

# Tests with neighbouring ids share blocks, unless they have enough values to fill their own.
BUNDLE_TESTS = 256
LARGE_TEST = 200
SLAB_ROWS = 100_000


def bundle_of(test_id: int) -> int:
    return -1 - test_id // BUNDLE_TESTS


def owners_of(test_ids: Collection[int]) -> list[int]:
    """Every owner that may hold these tests."""
    return sorted({*test_ids, *map(bundle_of, test_ids)})


def tests_of(project_id: int, owner: int) -> list[int]:
    """The tests whose measurements this owner holds."""
    if owner > 0:
        return [owner]
    ids = (-1 - owner) * BUNDLE_TESTS, -owner * BUNDLE_TESTS - 1
    large = Summary.objects.filter(project=project_id, owner__range=ids).values("owner")
    small = Test.objects.filter(project=project_id, pk__range=ids).exclude(pk__in=large)
    return list(small.values_list("pk", flat=True))


def refresh(project_id: int, test_ids: Collection[int]) -> None:
    """Call it inside the transaction that changed these tests, holding the project's lock."""
    if not test_ids:
        return
    before = _outlines(project_id, test_ids)
    for owners in in_batches(owners_of(test_ids)):
        _blocks_of(project_id, owners).delete()
        Summary.objects.filter(project=project_id, owner__in=owners).delete()
    for batch in in_batches(_left_without_blocks(project_id, test_ids)):
        _roll_up(project_id, Measurement.objects.current().filter(test__in=batch))
    note_change(project_id, before + _outlines(project_id, test_ids))


@transaction.atomic
def rebuild(project_id: int) -> None:
    lock_project(project_id)
    for model in (Block, Summary, Redraw):
        model.objects.filter(project=project_id).delete()
    refresh(project_id, Test.objects.filter(project=project_id).values_list("pk", flat=True))


def _blocks_of(project_id: int, owners: Sequence[int]) -> models.QuerySet[Block]:
    # Adding zero keeps SQLite from searching by project, which has far more blocks than these.
    blocks = Block.objects.alias(its_project=models.F("project") + 0)
    return blocks.filter(its_project=project_id, owner__in=owners)


def _outlines(project_id: int, test_ids: Collection[int]) -> list[Outline]:
    batches = (_blocks_of(project_id, owners) for owners in in_batches(owners_of(test_ids)))
    return [outline for blocks in batches for outline in outlines_in(blocks, test_ids)]


def _left_without_blocks(project_id: int, test_ids: Collection[int]) -> list[int]:
    """The changed tests, and the small ones that shared a bundle with them."""
    bundles = set(map(bundle_of, test_ids))
    near = (max(min(test_ids) - BUNDLE_TESTS, 0), max(test_ids) + BUNDLE_TESTS)
    large = Summary.objects.filter(project=project_id, owner__range=near).values("owner")
    tests = Test.objects.filter(project=project_id, pk__range=near).exclude(pk__in=large)
    ids = tests.order_by("pk").values_list("pk", flat=True)
    return [test_id for test_id in ids if bundle_of(test_id) in bundles]


def _roll_up(project_id: int, measurements: models.QuerySet[Measurement]) -> None:
    sizes = measurements.values_list("test").annotate(size=models.Count("*"))
    owners = {test: test if size >= LARGE_TEST else bundle_of(test) for test, size in sizes}
    owner = pl.col("test").replace_strict(owners, return_dtype=pl.Int64)
    for rows in slabs(measurements, SLAB_ROWS):
        store_slab(project_id, rows.with_columns(owner=owner))


def store_slab(project_id: int, slab: pl.DataFrame) -> None:
    """Adds the blocks and summaries of these measurements, each of which has its `owner`."""
    blocks = ((project_id, *block) for block in blocks_of(slab))
    insert_rows(Block, ("project", *BLOCK_FIELDS), blocks)
    summaries = summarise(slab, by=["owner"])
    texts = zip(summaries["owner"], as_text(summaries), strict=True)
    insert_rows(Summary, ("project", "owner", "facts"), ((project_id, *row) for row in texts))
