"""Fits BPN20 on a table of pairs, and says what came of it."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from workers.refusals import Refusal
from workers.statistics.regression import Regression, fit
from workers.texture.quantities import BPN20, F8, MTD

SIGNIFICANCE = 0.05
QUANTITIES = {MTD.key: MTD, F8.key: F8}


@dataclass(frozen=True)
class Fit:
    """`line` knows the predictors by their short labels. Without one, `refusal` says why."""

    key: str
    label: str
    predictors: tuple[str, ...]
    pairs: pl.DataFrame
    line: Regression | None = None
    refusal: Refusal | None = None

    @property
    def n(self) -> int:
        return len(self.pairs)

    @property
    def is_significant(self) -> bool:
        return self.line is not None and self.line.p < SIGNIFICANCE

    @cached_property
    def rows(self) -> pl.DataFrame:
        """The pairs, each with its `fitted` value and `residual`."""
        residual = pl.lit(None, pl.Float64) if self.line is None else pl.Series(self.line.residuals)
        pairs = self.pairs.with_columns(residual=residual)
        return pairs.with_columns(fitted=pl.col("bpn20") - pl.col("residual"))


def fit_pairs(
    pairs: pl.DataFrame, predictors: tuple[str, ...], key: str = "", label: str = "All pairs"
) -> Fit:
    columns = {QUANTITIES[name].short_label: pairs[name].to_numpy() for name in predictors}
    try:
        line = fit(columns, pairs["bpn20"].to_numpy(), BPN20.short_label)
    except Refusal as refusal:
        return Fit(key, label, predictors, pairs, refusal=refusal)
    return Fit(key, label, predictors, pairs, line)
