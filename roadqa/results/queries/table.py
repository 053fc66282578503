"""One page of measurements in any order. The rollup finds the ids, and the table fills them in."""

from typing import Any

import polars as pl

from roadqa.results.queries.naming import (
    COLUMNS,
    NAMED,
    class_names_of,
    named_rows,
    names_of,
    units_of,
)
from roadqa.results.queries.reading import measurements_of
from roadqa.results.queries.selection import Selection
from roadqa.results.rollup.cells import INTERVAL
from roadqa.results.rollup.rows import with_conversions

ORDERINGS = (*COLUMNS, "station")


def page_of(
    selection: Selection, ordering: str, skipped: int, size: int
) -> tuple[int, list[dict[str, Any]]]:
    """The number of all rows, and those of the page. Rows with nothing to sort by come last."""
    column, descending = ordering.removeprefix("-"), ordering.startswith("-")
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
    ids = first.sort(first.columns, descending=descending, nulls_last=True)["id"][
        skipped:
    ].to_list()
    rows = {row["id"]: row for frame in named_rows(selection, ids) for row in frame.to_dicts()}
    return count, [rows[pk] for pk in ids if pk in rows]


def _first(keys: pl.DataFrame, wanted: int, descending: bool) -> pl.DataFrame:
    if len(keys) <= wanted:
        return keys
    return keys.top_k(wanted, by=keys.columns, reverse=not descending)


def _sort_keys(selection: Selection, frame: pl.DataFrame, column: str) -> pl.DataFrame:
    """Ties go by id, so that pages neither overlap nor skip."""
    if column == "conversion":
        frame = with_conversions(frame)
    keys = {f"key_{rank}": key for rank, key in enumerate(_keys(selection, frame, column))}
    return frame.with_columns(**keys).select(*keys, "id")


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
