"""The cells that a selection asks for, from the rollup, with derived quantities worked out."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

import polars as pl

from roadqa.projects.models import Project
from roadqa.results.derived import PROVIDERS, Derived, derived_of
from roadqa.results.queries.blocks import stored_cells
from roadqa.results.queries.selection import Condition, Selection
from roadqa.results.rollup import cells as c
from roadqa.results.rollup.cells import Box
from roadqa.results.rollup.rows import as_frame
from roadqa.results.rollup.summaries import revision_of
from roadqa.results.rollup.wide import wide_cells
from roadqa.results.stretches import STRETCHES, stretch_rows
from workers.contract import Basis

OVERVIEW_LEVEL = 6
_OVERVIEW_LOCK = threading.Lock()
SAME_PLACE = ("test", "from_m", "to_m", "wheel_path")


def cells_at(selection: Selection, level: int, box: Box | None = None) -> pl.DataFrame:
    """Cells no coarser than `level`: all that reach into `box`, and some near it."""
    return _joined(_selected(selection, max(level, c.EXACT), box))


def _joined(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    cells = [frame if "count" in frame else c.as_cells(frame) for frame in frames if len(frame)]
    kept = [each[[*c.COLUMNS, *(it for it in c.INTERVAL if it in each)]] for each in cells]
    return pl.concat(kept, how="diagonal") if kept else _no_cells().clone()


@lru_cache(maxsize=1)
def _no_cells() -> pl.DataFrame:
    return c.as_cells(as_frame([])).select(c.COLUMNS)


def measurements_of(selection: Selection, box: Box | None = None) -> Iterator[pl.DataFrame]:
    """In no order, and in frames of bounded size."""
    return _selected(selection, c.EXACT, box)


def split(selection: Selection) -> tuple[Selection | None, list[Derived]]:
    """Its stored part, if it has one, and those of its derived quantities that apply."""
    stored = tuple(key for key in selection.quantities if key not in PROVIDERS | STRETCHES)
    derived = [derived_of(selection.project, key) for key in selection.quantities]
    has_stored = stored or not selection.quantities
    return replace(selection, quantities=stored) if has_stored else None, [*filter(None, derived)]


def stretches_in(selection: Selection) -> Iterator[pl.DataFrame]:
    for key in selection.quantities:
        if key in STRETCHES:
            yield selection.among(stretch_rows(selection.project, key))


def base_of(selection: Selection, derived: Derived) -> Selection:
    """The measurements that a derived quantity is worked out from, whatever basis is asked."""
    conditions = [each for each in selection.conditions if each.column != "basis"]
    conditions.append(Condition("method", "in", derived.methods))
    if derived.bases:
        conditions.append(Condition("basis", "in", derived.bases))
    if derived.mixes:
        conditions.append(Condition("mix", "in", derived.mixes))
    return replace(selection, quantities=(derived.base,), conditions=tuple(conditions))


def derive(selection: Selection, derived: Derived, base: pl.DataFrame) -> pl.DataFrame:
    rows, inputs = base.filter(pl.col("value").is_between(*derived.valid)), ["value"]
    rows = rows.filter(~pl.col("test").is_in(list(derived.without_tests)))
    if derived.second and len(rows):
        rows, inputs = _with_second(selection, derived, rows), ["value", "second"]
    given = [rows[name].to_numpy() for name in inputs]
    estimate = derived.estimate(*given) if len(rows) else (given[0],) * 3
    numbers = dict(zip(("value", *c.INTERVAL), estimate, strict=True))
    return rows.with_columns(
        *(pl.Series(name, column, pl.Float64) for name, column in numbers.items()),
        id=-pl.col("id"),
        quantity=pl.lit(derived.quantity.key),
        basis=pl.lit(Basis.INDICATIVE.value),
        conversion=pl.lit(derived.note or None, pl.String),
        uncertainty=pl.lit(None, pl.Float64),
    ).filter(selection.as_expression(), pl.col("value").is_finite())


def _with_second(selection: Selection, derived: Derived, rows: pl.DataFrame) -> pl.DataFrame:
    tests = Condition("test", "in", rows["test"].unique().to_list())
    wanted = Selection(selection.project, (derived.second,), (tests,))
    found = [frame.select(*SAME_PLACE, second="value") for frame in measurements_of(wanted)]
    if not found:
        return rows.clear()
    seconds = pl.concat(found).group_by(SAME_PLACE).agg(pl.mean("second"))
    paired = rows.join(seconds, SAME_PLACE, nulls_equal=True, maintain_order="left")
    return paired.filter(pl.col("second").is_between(*derived.second_valid))


def _selected(selection: Selection, level: int, box: Box | None) -> Iterator[pl.DataFrame]:
    stored, derived = split(selection)
    if stored:
        yield from _stored(stored, level, box)
    yield from stretches_in(selection)
    for each in derived:
        if level >= OVERVIEW_LEVEL:
            yield selection.among(_overview(selection.project, each))
        else:
            bases = _stored(base_of(selection, each), c.EXACT, box)
            yield from (derive(selection, each, base) for base in bases)


def _overview(project: Project, derived: Derived) -> pl.DataFrame:
    """A derived value needs each measurement, so a wide view of them is worked out only once."""
    everything = Selection(project, (derived.quantity.key,))
    revision = f"{revision_of(project)} {derived.version}"
    # A map asks for all of its tiles at the same moment.
    with _OVERVIEW_LOCK:
        return _merged(everything, revision)


@lru_cache(maxsize=3)
def _merged(selection: Selection, revision: str) -> pl.DataFrame:
    keys = (*c.LAYER, *c.IDENTITY)
    cells = map(c.as_cells, measurements_of(selection))
    return _joined(c.in_bins(each, OVERVIEW_LEVEL, keys) for each in cells).rechunk()


def _stored(selection: Selection, level: int, box: Box | None) -> Iterator[pl.DataFrame]:
    # Along one site, the database finds the few blocks sooner than memory is filled with all.
    kept = None if selection.range_m else wide_cells(selection.project, selection.quantities, level)
    if kept is not None:
        near = c.reaches(box, is_known=True) if box else pl.lit(True)
        yield kept.filter(near, selection.as_expression()).select(c.COLUMNS).collect()
        return
    yield from stored_cells(selection, level, box)
