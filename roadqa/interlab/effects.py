"""What an additive changes, from tests that differ in nothing else."""

from typing import Any

import polars as pl

from roadqa.interlab.exploring import VALUE, Search
from roadqa.interlab.vocabulary import NO_ADDITIVE

ALIKE = ("laboratory", "aggregate", "source", "binder")


def additive_effects(search: Search) -> dict[str, Any]:
    """A pair is one laboratory's means with and without it, on the same stone and binder."""
    comparable = search.comparable(across_treatments=True)
    means = comparable.records.group_by(*ALIKE, "treatment").agg(VALUE.mean())
    is_plain = pl.col("treatment").cast(pl.String) == NO_ADDITIVE
    plain = means.filter(is_plain).select(*ALIKE, without=VALUE)
    pairs = means.filter(~is_plain).join(plain, ALIKE).with_columns(gain=VALUE - pl.col("without"))
    effects = [_effect(str(name), some) for (name,), some in pairs.group_by("treatment")]
    paired = {NO_ADDITIVE, *(each["treatment"] for each in effects)}
    return comparable.described() | {
        "effects": sorted(effects, key=lambda each: each["treatment"].casefold()),
        "unpaired": sorted(comparable.treatments.keys() - paired),
    }


def _effect(treatment: str, pairs: pl.DataFrame) -> dict[str, Any]:
    """One laboratory's pairs share its habits, so where there are several each counts once."""
    laboratories = pairs.group_by("laboratory").agg(pl.col("gain", "without").mean())
    units = laboratories if len(laboratories) > 1 else pairs
    gain, without = (float(units[name].to_numpy().mean()) for name in ("gain", "without"))
    half_width = _half_width(units["gain"])
    return {
        "treatment": treatment,
        "pairs": len(pairs),
        "laboratories": len(laboratories),
        "mean_without": without,
        "mean_with": without + gain,
        "gain": gain,
        "lower": None if half_width is None else gain - half_width,
        "upper": None if half_width is None else gain + half_width,
    }


def _half_width(gains: pl.Series) -> float | None:
    """Of Student's 95 % interval for their mean."""
    from scipy.special import stdtrit

    if (count := len(gains)) < 2:
        return None
    return float(stdtrit(count - 1, 0.975) * gains.to_numpy().std(ddof=1) / count**0.5)
