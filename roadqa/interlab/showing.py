"""Records as other laboratories see them. The preview, the pages, the API and exports all use this.

A consortium's records are held in memory as columns, so any filter takes one quick pass. After a
change, only the contributions that changed are read again.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import polars as pl
from django.db.models import QuerySet

from roadqa.interlab import vocabulary
from roadqa.interlab.models import Consortium, Contribution, Record, Term
from roadqa.results.bulk import in_batches
from roadqa.results.rollup.rows import fetched_frames

KINDS = tuple(Term.Kind.values)
STORED: dict[str, Any] = {
    "contribution": pl.Int64,
    **dict.fromkeys(KINDS, pl.Int64),
    **dict.fromkeys(("uid", "scale", "method", "basis", "model_version", "credited_to"), pl.String),
    **dict.fromkeys(("additive_pct", "conditioning_h", "coverage_pct", "grade"), pl.Float64),
    "year": pl.Int16,
    **dict.fromkeys(("has_images", "has_labels"), pl.Boolean),
}
# All that ever leaves. The columns `member` and `contribution` do not.
SHOWN = (
    *("record", "laboratory", "aggregate", "source", "binder", "additive", "additive_pct"),
    *("procedure", "conditioning_h", "scale", "method", "basis", "model_version", "year"),
    *("coverage_pct", "grade", "rating", "has_images", "has_labels", "protocol", "treatment"),
)
POOLS_KEPT = 8


@dataclass(frozen=True)
class Pool:
    stamp: tuple[Any, ...]
    editions: dict[int, UUID]
    stored: pl.DataFrame
    # By materials and then by random id: any order of arrival would tell who sent what.
    records: pl.DataFrame

    def names(self, column: str) -> list[str]:
        return self.records[column].dtype.categories.to_list()  # type: ignore[attr-defined]


_pools: OrderedDict[int, Pool] = OrderedDict()
_loading = threading.Lock()


def pool_of(consortium: Consortium) -> Pool:
    # A laboratory may be renamed without the consortium's knowing.
    names = consortium.members.order_by("pk").values_list("organisation__name", flat=True)
    consortium.refresh_from_db(fields=["revision"])
    stamp = (consortium.revision, *names)
    if (pool := _pools.get(consortium.pk)) and pool.stamp == stamp:
        return pool
    with _loading:
        if not (pool := _pools.get(consortium.pk)) or pool.stamp != stamp:
            _pools[consortium.pk] = pool = _refreshed(consortium, stamp, pool)
            _pools.move_to_end(consortium.pk)
        if len(_pools) > POOLS_KEPT:
            _pools.popitem(last=False)
    return pool


def preview_of(consortium: Consortium, records: QuerySet[Record]) -> pl.DataFrame:
    """A few records, shared or not, without loading the whole pool."""
    stored = _stored(records)
    theirs = Contribution.objects.filter(pk__in=stored["contribution"].unique().to_list())
    return _shown(consortium, stored, list(theirs.select_related("member__organisation")))


def rows_of(records: pl.DataFrame, member_id: int) -> list[dict[str, Any]]:
    return records.select(*SHOWN, is_mine=is_mine(member_id)).to_dicts()


def is_mine(member_id: int) -> pl.Expr:
    """What a laboratory brought in from another pool was measured by others."""
    return (pl.col("member") == member_id) & pl.col("is_own")


def _refreshed(consortium: Consortium, stamp: tuple[Any, ...], old: Pool | None) -> Pool:
    theirs = Contribution.objects.filter(member__consortium=consortium)
    related = theirs.filter(state=Contribution.State.SHARED).select_related("member__organisation")
    shared = list(related.defer("chosen", "faults"))
    editions = {each.pk: each.edition for each in shared}
    same = {pk for pk, edition in editions.items() if old and old.editions.get(pk) == edition}
    parts = [old.stored.filter(pl.col("contribution").is_in(list(same)))] if old else []
    for changed in in_batches(sorted(editions.keys() - same)):
        parts.append(_stored(Record.objects.pooled(consortium).filter(contribution__in=changed)))
    stored = pl.concat([pl.DataFrame(schema=STORED), *parts])
    return Pool(stamp, editions, stored, _shown(consortium, stored, shared))


def _stored(records: QuerySet[Record]) -> pl.DataFrame:
    frames = fetched_frames(records.values_list(*STORED), STORED)
    return pl.concat([pl.DataFrame(schema=STORED), *frames])


def _shown(
    consortium: Consortium, stored: pl.DataFrame, contributions: Sequence[Contribution]
) -> pl.DataFrame:
    terms = consortium.terms.values_list("pk", "name", "merged_into__name")
    names = {None: ""} | {pk: merged_name or name for pk, name, merged_name in terms}
    labels = {each.pk: each.member.shown_as(each.is_named) for each in contributions}
    members = {each.pk: each.member_id for each in contributions}

    def laboratory(contribution: int, credited_to: str) -> str:
        label = labels[contribution]
        return f"{credited_to} (through {label})" if credited_to else label

    frame = stored.rename({"uid": "record"}).with_columns(
        member=pl.col("contribution").replace_strict(members, default=0, return_dtype=pl.Int64),
        is_own=pl.col("credited_to") == "",
        has_coverage=pl.col("coverage_pct").is_not_null(),
        has_grade=pl.col("grade").is_not_null(),
    )
    for kind in KINDS:
        frame = _derived(frame, kind, [kind], names.__getitem__)
    for name in ("scale", "method", "basis"):
        frame = _derived(frame, name, [name], str)
    measure = ["scale", "has_coverage", "has_grade"]
    frame = _derived(frame, "is_grade", measure, vocabulary.is_read_as_grade, pl.Boolean)
    protocol = ["procedure", "conditioning_h", "method", "scale", "is_grade"]
    frame = _derived(frame, "protocol", protocol, vocabulary.protocol_label)
    frame = _derived(frame, "treatment", ["additive", "additive_pct"], vocabulary.treatment_label)
    frame = _derived(frame, "rating", ["scale", "grade"], vocabulary.rating_of)
    frame = _derived(frame, "laboratory", ["contribution", "credited_to"], laboratory)
    value = pl.when("is_grade").then("grade").otherwise("coverage_pct")
    kept = frame.select(*SHOWN, "member", "is_own", "contribution", "is_grade", value=value)
    return kept.sort("aggregate", "binder", "record").rechunk()


def _derived(
    frame: pl.DataFrame, name: str, columns: list[str], make: Callable[..., Any], kind: Any = None
) -> pl.DataFrame:
    """`make` is called once for each combination. Names sort as they do in a dictionary."""
    combinations = frame.select(columns).unique()
    made = [make(*row) for row in combinations.iter_rows()]
    kind = kind or pl.Enum(sorted(set(made), key=lambda text: (text.casefold(), text)))
    lookup = combinations.with_columns(pl.Series("made", made, kind))
    joined = frame.join(lookup, columns, "left", nulls_equal=True)
    return joined.with_columns(pl.col("made").alias(name)).drop("made")
