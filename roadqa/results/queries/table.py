"""One page of measurements in any order. The rollup finds the ids, and the table fills them in."""

from dataclasses import replace
from typing import Any

import polars as pl

from roadqa.results.queries.naming import (
    COLUMNS,
    NAMED,
    class_names_of,
    named_rows,
    names_of,
    stored_rows,
    units_of,
)
from roadqa.results.queries.reading import measurements_of
from roadqa.results.queries.selection import Condition, Selection
from roadqa.results.queries.totals import has_totals, totals_of
from roadqa.results.rollup.cells import INTERVAL, LAYER
from roadqa.results.rollup.rows import with_conversions

ORDERINGS = (*COLUMNS, "station")
# Up to this many rows, all of them are sorted.
MOST_SORTED = 50_000
# The columns on which all the rows of a cell agree.
WHOLE_CELL = {*LAYER, *NAMED, *(f"{name}_name" for name in NAMED)}
WHOLE_CELL |= {"date", "wheel_path", "unit", "conversion", "class_name"}


def page_of(
    selection: Selection, ordering: str, skipped: int, size: int
) -> tuple[int, list[dict[str, Any]]]:
    """The number of all rows, and those of the page. Rows with nothing to sort by come last."""
    column, descending = ordering.removeprefix("-"), ordering.startswith("-")
    totals = totals_of(selection) if has_totals(selection) else None
    if totals is None or (count := int(totals["count"].sum())) <= MOST_SORTED:
        count, ids = _sorted_ids(selection, column, descending, skipped, size)
    elif skipped >= count:
        ids = []
    elif column == "id":
        ids = _ids_in_order(selection, descending, skipped, size, count)
    else:
        leading = _leading(selection, totals, column, descending, skipped + size)
        ids = _sorted_ids(leading, column, descending, skipped, size)[1]
    rows = {row["id"]: row for frame in named_rows(selection, ids) for row in frame.to_dicts()}
    return count, [rows[pk] for pk in ids if pk in rows]


def _ids_in_order(
    selection: Selection, descending: bool, skipped: int, size: int, count: int
) -> list[int]:
    """The database passes over each row that is skipped, so it starts from the nearer end."""
    ids = (
        stored_rows(selection).order_by("-pk" if descending else "pk").values_list("pk", flat=True)
    )
    if skipped <= count // 2:
        return list(ids[skipped : skipped + size])
    return list(ids.reverse()[max(count - skipped - size, 0) : count - skipped])[::-1]


def _leading(
    selection: Selection, totals: pl.DataFrame, column: str, descending: bool, wanted: int
) -> Selection:
    """Narrowed to the tests that may hold the first rows, where their totals can tell."""
    if column == "value":
        # Of a cell's rows, only the one with its best value is sure to come that early.
        totals = totals.with_columns(value="max" if descending else "min", count=1)
    elif column not in WHOLE_CELL and "station" not in column:
        return selection
    keys = _sort_keys(selection, totals.with_columns(id="count"), column)
    # Rows of any test on a site may come first, so that all of them are taken or none.
    by = ["key_0"] if "station" in column else ["key_0", "test"]
    groups = keys.group_by(by).agg(count=pl.sum("id"), tests=pl.col("test").unique())
    ordered = groups.sort(by, descending=descending, nulls_last=True)
    first = ordered.filter(pl.col("count").cum_sum() - pl.col("count") < wanted)
    tests = Condition("test", "in", first["tests"].explode().unique().to_list())
    return replace(selection, conditions=(tests, *selection.conditions))


def _sorted_ids(
    selection: Selection, column: str, descending: bool, skipped: int, size: int
) -> tuple[int, list[int]]:
    count, wanted = 0, skipped + size
    leaders: list[pl.DataFrame] = []
    for frame in measurements_of(selection):
        count += len(frame)
        leaders.append(_first(_sort_keys(selection, frame, column), wanted, descending))
        if sum(map(len, leaders)) > 2 * wanted:
            leaders = [_first(pl.concat(leaders), wanted, descending)]
    if skipped >= count:
        return count, []
    first = _first(pl.concat(leaders), wanted, descending)
    ordered = first.sort(first.columns, descending=descending, nulls_last=True)
    return count, ordered["id"][skipped:].to_list()


def _first(keys: pl.DataFrame, wanted: int, descending: bool) -> pl.DataFrame:
    if len(keys) <= wanted:
        return keys
    return keys.top_k(wanted, by=keys.columns, reverse=not descending)


def _sort_keys(selection: Selection, frame: pl.DataFrame, column: str) -> pl.DataFrame:
    """Ties go by test and id, so that pages neither overlap nor skip."""
    if column == "conversion":
        frame = with_conversions(frame)
    keys = {f"key_{rank}": key for rank, key in enumerate(_keys(selection, frame, column))}
    return frame.with_columns(**keys).select(*keys, *["test"] * bool(keys), "id")


def _keys(selection: Selection, frame: pl.DataFrame, column: str) -> list[pl.Expr]:
    if column == "class_name":
        return [class_names_of(selection.project)]
    related = column.removesuffix("_name")
    if related in NAMED:
        return [names_of(related, frame[related], str.casefold)]
    if "station" in column:
        # In the order of the road, which is not that of the numbers past a station equation.
        distance = pl.col("to_m" if column.startswith("to") else "from_m")
        return [pl.when(distance.is_not_null()).then("site"), distance]
    if column in (*INTERVAL, "uncertainty"):
        return [(pl.col(column) if column in frame else pl.lit(None)).cast(pl.Float64)]
    if column == "unit":
        return [units_of(selection.project)]
    return [] if column == "id" else [pl.col("tested_on" if column == "date" else column)]
