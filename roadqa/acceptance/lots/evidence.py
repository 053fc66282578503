"""All that a project's lots are judged on, read once however many lots there are."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from roadqa.acceptance.lots.relaying import Paving
from roadqa.acceptance.models import Limit, Lot
from roadqa.acceptance.models.specification import UNSTATED
from roadqa.acceptance.specifications.methods import SURVEY_TABLE, method_of
from roadqa.projects.layer_names import LayerNames
from roadqa.projects.models import Project
from roadqa.results.bulk import in_batches
from roadqa.results.models import Test
from roadqa.results.queries.reading import measurements_of
from roadqa.results.queries.selection import Condition, Selection
from roadqa.results.rollup.rows import as_frame
from workers.contract import Basis

# Columns of measurements, by name. Distances are whole millimetres, and a missing id is 0.
Rows = dict[str, np.ndarray]
SPACING_ROWS = 9


class Tested(NamedTuple):
    """What matters of a test. Days are ordinals, and 0 is not known."""

    pk: int
    name: str
    date: str
    method: str
    purpose: str
    mix: int
    layer: int
    is_layer_stated: bool
    is_approved: bool
    day: int
    sent_day: int
    laid_day: int
    is_laying_stated: bool
    point: int
    # The tests that it is a retest of, directly or through others, even retracted ones.
    earlier: frozenset[int]


class Evidence:
    def __init__(self, project: Project, lots: Sequence[Lot], limits: Sequence[Limit]):
        self._layer_key = LayerNames(project).key
        self._layer_codes: dict[object, int] = {}
        self._frame = _read(project, lots, limits)
        self._firsts = dict(project.tests.exclude(retest_of=None).values_list("pk", "retest_of"))
        self.tests = self._tests(project)
        self.by_id = {test.pk: test for test in self.tests}
        self.paving = Paving(lots, self.layer_code)
        *columns, _ = Tested.__annotations__.items()
        self._facts = pl.DataFrame([test[:-1] for test in self.tests], columns, orient="row")
        self._by_limit: dict[Any, dict[int, tuple[Rows, int]]] = {}

    def layer_code(self, name: str) -> int:
        if not name:
            return 0
        return self._layer_codes.setdefault(self._layer_key(name), len(self._layer_codes) + 1)

    def rows(self, lot: Lot, limit: Limit) -> Rows:
        """Those that reach into the lot, with distances from its start. Empty if there are none."""
        key = limit.pk, *limit.purposes
        if key not in self._by_limit:
            self._by_limit[key] = self._by_site(limit)
        if lot.site_id not in self._by_limit[key]:
            return {}
        rows, longest_mm = self._by_limit[key][lot.site_id]
        start_mm, end_mm = ends_mm(lot)
        # A spot on a boundary is in the lot that starts there, unless the road ends there.
        is_last = lot.to_m >= lot.site.length_m - 0.001
        first, last = rows["from_mm"].searchsorted([start_mm - longest_mm, end_mm + is_last])
        from_mm, to_mm, lane = (rows[name][first:last] for name in ("from_mm", "to_mm", "lane"))
        inside = (to_mm > start_mm) | (from_mm >= start_mm)
        if lot.lane_id:
            inside &= (lane == lot.lane_id) | (lane == 0)
        taken = first + np.flatnonzero(inside)
        found = {name: column[taken] for name, column in rows.items()}
        for name in ("from_mm", "to_mm"):
            found[name] = np.minimum(np.maximum(found[name], start_mm), end_mm) - start_mm
        return found if len(taken) else {}

    def _by_site(self, limit: Limit) -> dict[int, tuple[Rows, int]]:
        by_site = {}
        for (site,), frame in self._for(limit).partition_by("site", as_dict=True).items():
            rows = {name: frame[name].to_numpy() for name in frame.columns}
            by_site[int(str(site))] = rows, int(rows["length_mm"].max())
        return by_site

    def _for(self, limit: Limit) -> pl.DataFrame:
        """The deciding method's values in the limit's own terms, and other methods' as stored."""
        facts = self._facts.select(
            *("layer", "is_layer_stated", "is_approved", "day", "sent_day"),
            *("laid_day", "is_laying_stated", "point"),
            test=pl.col("pk"),
            is_deciding=pl.col("method") == limit.method,
            is_table=pl.col("method") == SURVEY_TABLE,
            has_purpose=pl.col("purpose").is_in(limit.purposes),
        )
        deciding = pl.col("is_deciding")
        wanted = pl.when(deciding).then(pl.lit(limit.stored_quantity))
        rows = self._frame.join(facts, "test").filter(
            pl.col("quantity") == wanted.otherwise(pl.lit(limit.quantity))
        )
        if limit.conversion:
            at_0, at_1 = limit.line.mtd_mm(0), limit.line.mtd_mm(1)
            value, uncertainty = pl.col("value"), pl.col("uncertainty")
            rows = rows.with_columns(
                value=pl.when(deciding).then(at_0 + (at_1 - at_0) * value).otherwise(value),
                uncertainty=uncertainty * (at_1 - at_0),
            )
        rows = _with_lengths(rows.drop("quantity")) if limit.averaging_m else rows.drop("quantity")
        return rows.with_columns(length_mm=pl.col("to_mm") - pl.col("from_mm")).sort(
            "from_mm", "id"
        )

    def _tests(self, project: Project) -> list[Tested]:
        tests = []
        for batch in in_batches(self._frame["test"].unique().to_list()):
            chosen = project.tests.filter(pk__in=batch)
            approved = set(chosen.counting().values_list("pk", flat=True))
            rows = chosen.values(*_TEST_FIELDS)
            tests += [self._tested(row, row["pk"] in approved) for row in rows]
        return tests

    def _tested(self, row: Any, is_approved: bool) -> Tested:
        inherited, date = defaultdict(str, row["inherited"]), row["tested_on"]
        laid_on = row["laid_on"] or row["mix__laid_on"]
        return Tested(
            pk=row["pk"],
            name=row["name"],
            date=date.isoformat() if date else "",
            method=method_of(row["method"], row["shape"]),
            purpose=row["purpose"] or UNSTATED,
            mix=row["mix"] or 0,
            layer=self.layer_code(row["layer"]),
            is_layer_stated=row["layer"] not in ("", inherited["layer"]),
            is_approved=is_approved,
            day=date.toordinal() if date else 0,
            sent_day=row["created_at"].toordinal(),
            laid_day=laid_on.toordinal() if laid_on else 0,
            is_laying_stated=bool(row["laid_on"]) and str(laid_on) != inherited["laid_on"],
            point=row["test_point"] or 0 if row["shape"] == Test.Shape.POINT else 0,
            earlier=_earlier(row["pk"], self._firsts),
        )


_TEST_FIELDS = (
    *("pk", "name", "method", "shape", "purpose", "layer", "inherited", "tested_on", "created_at"),
    *("laid_on", "mix", "mix__laid_on", "test_point"),
)


def _earlier(pk: int, firsts: dict[int, Any]) -> frozenset[int]:
    chain: set[int] = set()
    while (pk := firsts.get(pk, 0)) and pk not in chain:
        chain.add(pk)
    return frozenset(chain)


def ends_mm(lot: Lot) -> tuple[int, int]:
    return round(lot.from_m * 1000), round(lot.to_m * 1000)


def _read(project: Project, lots: Sequence[Lot], limits: Sequence[Limit]) -> pl.DataFrame:
    quantities = {key for limit in limits for key in (limit.quantity, limit.stored_quantity)}
    on_sites = Condition("site", "in", tuple({lot.site_id for lot in lots}))
    # With a margin, for a table that gives only chainages and so is read by its spacing.
    range_m = min(lot.from_m for lot in lots) - 1000, max(lot.to_m for lot in lots) + 1000
    selection = Selection(project, tuple(quantities), (on_sites,), range_m)
    frames = list(measurements_of(selection)) if quantities else []
    return pl.concat(_plain(frame) for frame in frames or [as_frame([])])


def _plain(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.select(
        pl.col("id", "test", "site", "lane", "mix").fill_null(0).cast(pl.Int64),
        pl.col("quantity", "value", "offset_m"),
        pl.col("uncertainty").fill_null(0).cast(pl.Float64),
        path=pl.col("wheel_path").to_physical().cast(pl.Int64),
        is_indicative=pl.col("basis") == Basis.INDICATIVE.value,
        is_validated=pl.col("basis") == Basis.VALIDATED.value,
        from_mm=(pl.col("from_m") * 1000).round().cast(pl.Int64),
        to_mm=(pl.col("to_m") * 1000).round().cast(pl.Int64),
    )


def _with_lengths(rows: pl.DataFrame) -> pl.DataFrame:
    """A survey table's value with one chainage stands for the road up to its next."""
    start, is_bare = pl.col("from_mm"), pl.col("is_table") & (pl.col("to_mm") == pl.col("from_mm"))
    if not rows.select(is_bare.any()).item():
        return rows
    # The spacing nearby, which passes over a hole, and is the same whichever lots are read.
    spacing = start.diff(-1).abs().rolling_median(SPACING_ROWS, min_samples=1, center=True)
    end = start + spacing.over("test", "path").fill_null(0).cast(pl.Int64)
    return rows.sort("from_mm").with_columns(to_mm=pl.when(is_bare).then(end).otherwise("to_mm"))
