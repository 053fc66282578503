"""Questions put to the pool. Laboratories are counted as they are shown, never as they are:
to count a name and a code as one would tell that they are one."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from roadqa.interlab.access import Seat
from roadqa.interlab.showing import KINDS, is_mine, pool_of, rows_of
from roadqa.interlab.vocabulary import NO_ADDITIVE, SCALES, grades_of
from roadqa.interlab.withdrawing import withdraw_changed

NAMED_FILTERS = (*KINDS, "protocol", "treatment", "scale", "method", "basis")
SEARCHED = (*KINDS, "laboratory")
MOST_WORDS, BIN_PCT = 8, 5
VALUE = pl.col("value")
SPREAD = {
    "n": pl.len(),
    "mean": VALUE.mean(),
    "sd": VALUE.std(),
    "least": VALUE.min(),
    "most": VALUE.max(),
}
QUARTILES = {
    name: VALUE.quantile(share, "linear")
    for name, share in (("lower_quartile", 0.25), ("median", 0.5), ("upper_quartile", 0.75))
}


@dataclass(frozen=True)
class Comparable:
    """Records of one protocol and one treatment, and the others that the filters leave."""

    records: pl.DataFrame
    protocol: str
    treatment: str
    protocols: dict[str, int]
    treatments: dict[str, int]

    @property
    def is_grade(self) -> bool:
        return bool(self.records["is_grade"].first())

    @property
    def grades(self) -> dict[str, float]:
        return grades_of(SCALES[self.records["scale"][0]]) if self.is_grade else {}

    def described(self) -> dict[str, Any]:
        return {
            "protocol": self.protocol,
            "treatment": self.treatment,
            "unit": "grade" if self.is_grade else "%",
            "grades": self.grades,
            "protocols": self.protocols,
            "treatments": self.treatments,
        }


class Search:
    """It can be paged like a queryset."""

    def __init__(self, seat: Seat, filters: Mapping[str, Any]):
        withdraw_changed(seat.consortium)
        self.pool, self.member_id = pool_of(seat.consortium), seat.member.pk
        self.filters = {name: it for name, it in filters.items() if it not in (None, "")}

    @cached_property
    def places(self) -> pl.Series:
        return self.pool.records.select(pl.arg_where(self._test())).to_series()

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, page: slice) -> list[dict[str, Any]]:
        return rows_of(self.pool.records[self.places[page]], self.member_id)

    def records(self) -> pl.DataFrame:
        return self.pool.records[self.places]

    def comparable(self, across_treatments: bool = False) -> Comparable:
        """Where no protocol is chosen it is the commonest, and the treatment is none."""
        columns = ("aggregate", "source", "binder", "laboratory", "member", "is_own", "scale")
        needed = self.pool.records.select(*columns, "is_grade", "protocol", "treatment", "value")
        matching = self.pool.records.select(self._test(but=("protocol", "treatment"))).to_series()
        protocols = _counts(needed["protocol"].filter(matching))
        protocol = self.filters.get("protocol", next(iter(protocols), ""))
        records = needed.filter(matching, self._is("protocol", protocol))
        treatments = _counts(records["treatment"])
        usual = NO_ADDITIVE if NO_ADDITIVE in treatments else next(iter(treatments), "")
        treatment = "" if across_treatments else self.filters.get("treatment", usual)
        records = records.filter(self._is("treatment", treatment)) if treatment else records
        return Comparable(records, protocol, treatment, protocols, treatments)

    def _test(self, but: tuple[str, ...] = ()) -> pl.Expr:
        given = {name: it for name, it in self.filters.items() if name not in but}
        tests = [self._is(name, given[name]) for name in NAMED_FILTERS if name in given]
        tests += [self._is("laboratory", given["shown_as"])] if "shown_as" in given else []
        tests += map(self._mentions, given.get("q", "").casefold().split()[:MOST_WORDS])
        tests += [pl.col("year") >= given["year_from"]] if "year_from" in given else []
        tests += [pl.col("year") <= given["year_to"]] if "year_to" in given else []
        tests += [is_mine(self.member_id)] if given.get("mine") else []
        tests += [pl.col("has_images")] if given.get("with_images") else []
        return pl.all_horizontal(pl.col("member").is_not_null(), *tests).fill_null(False)

    def _is(self, column: str, name: str) -> pl.Expr:
        names = enumerate(self.pool.names(column))
        return _among(column, [place for place, it in names if it.casefold() == name.casefold()])

    def _mentions(self, word: str) -> pl.Expr:
        return pl.any_horizontal(
            _among(
                column, [n for n, it in enumerate(self.pool.names(column)) if word in it.casefold()]
            )
            for column in SEARCHED
        )


def _among(column: str, places: list[int]) -> pl.Expr:
    codes = pl.col(column).to_physical()
    if len(places) > 1:
        return codes.cast(pl.Int64).is_in(places)
    return codes == places[0] if places else codes.is_null()


def _counts(names: pl.Series) -> dict[str, int]:
    return dict(sorted(names.value_counts().iter_rows(), key=lambda pair: (-pair[1], pair[0])))


def matrix(search: Search) -> dict[str, Any]:
    """Sources are told apart once an aggregate is chosen."""
    comparable, mine = search.comparable(), is_mine(search.member_id)
    source = pl.col("source") if "aggregate" in search.filters else pl.lit(None, pl.String)
    cells = (
        comparable.records.with_columns(source=source, my_value=pl.when(mine).then(VALUE))
        .group_by("aggregate", "source", "binder")
        .agg(
            **SPREAD,
            laboratories=pl.col("laboratory").to_physical().n_unique(),
            my_n=pl.col("my_value").count(),
            my_mean=pl.col("my_value").mean(),
        )
    )
    return comparable.described() | {
        "cells": cells.sort("aggregate", "source", "binder").to_dicts()
    }


def distribution(search: Search) -> dict[str, Any]:
    comparable, mine = search.comparable(), is_mine(search.member_id)
    records = comparable.records
    each = records.group_by("laboratory").agg(**SPREAD, **QUARTILES, is_mine=mine.all())
    return comparable.described() | {
        "all": _summary(records),
        "mine": _summary(records.filter(mine)),
        "bins": _bins(comparable, records.filter(mine)["value"]),
        "laboratories": each.sort("median", "laboratory", descending=[True, False]).to_dicts(),
    }


def _summary(records: pl.DataFrame) -> dict[str, Any] | None:
    return records.select(**SPREAD, **QUARTILES).to_dicts()[0] if len(records) else None


def _bins(comparable: Comparable, mine: pl.Series) -> list[dict[str, Any]]:
    """Centred on the values that operators write: each grade, or every 5 %."""
    centres = np.array(list(comparable.grades.values()) or range(0, 101, BIN_PCT), float)
    edges = np.concatenate([[-np.inf], (centres[1:] + centres[:-1]) / 2, [np.inf]])
    counts = (np.histogram(it.to_numpy(), edges)[0] for it in (comparable.records["value"], mine))
    return [
        {"value": float(centre), "n": int(n), "my_n": int(my_n)}
        for centre, n, my_n in zip(centres, *counts, strict=True)
    ]
