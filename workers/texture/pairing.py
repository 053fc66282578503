"""Pairs spot tests, such as pendulum tests, one to one with texture measured at the same place.

Both tables have a row for each value, with null for whatever is not known, and these columns:
`id`, `test`, `point`, `is_spot`, `site`, `lane`, `wheel_path`, `mix`, `layer`, `laid_on`,
`tested_on`, `from_m`, `to_m`, `offset_m`, `lon`, `lat` and `accuracy_m`.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import polars as pl
from numpy.typing import NDArray

from workers.refusals import CannotAnalyse

MOST_CANDIDATES = 2_000_000
# Longer than any road, so that sites can be laid end to end on one axis.
SITE_STRIDE_M = 1e8
METRES_PER_DEGREE = 111_200
ROUNDING_M = 1e-3
# Coarser fixes than these cannot tell one lane, or one wheel path, from the next.
LANE_ACCURACY_M, PATH_ACCURACY_M = 1.5, 0.5
SURFACE = ("site", "lane", "wheel_path", "mix", "layer", "laid_on")
PARTNER = "_partner"


@dataclass(frozen=True)
class Reach:
    distance_m: float = 5
    days: int = 30
    # A test point settles the place, but its surface still wears.
    point_days: int = 365


class Miss(IntEnum):
    """Why a test has no partner, in the order of the checks. It gets the furthest one it met."""

    NOT_A_SPOT = 0
    NO_PLACE = 1
    NOTHING_NEAR = 2
    OTHER_SURFACE = 3
    NO_DATE = 4
    TOO_LONG_APART = 5
    COARSE_FIX = 6
    AMBIGUOUS = 7
    PARTNER_TAKEN = 8


@dataclass(frozen=True)
class Pairing:
    # A test's columns, its partner's with the suffix `_partner`, and `match`, `gap_m` and `days`.
    pairs: pl.DataFrame
    # The tests left over, each with its `miss`.
    unpaired: pl.DataFrame


def pair(tests: pl.DataFrame, textures: pl.DataFrame, reach: Reach) -> Pairing:
    candidates = _judged(_candidates(tests.filter("is_spot"), textures, reach), reach)
    pairs = _one_to_one(candidates.filter(pl.col("miss") == Miss.PARTNER_TAKEN), reach)
    furthest = candidates.group_by("id").agg(pl.max("miss"))
    unpaired = tests.join(pairs, "id", "anti").join(furthest, "id", "left")
    is_nowhere = pl.all_horizontal(pl.col("from_m", "lon").is_null())
    alone = pl.when(~pl.col("is_spot")).then(Miss.NOT_A_SPOT).when(is_nowhere).then(Miss.NO_PLACE)
    miss = pl.col("miss").fill_null(alone.otherwise(Miss.NOTHING_NEAR))
    return Pairing(pairs.drop("miss").sort("id"), unpaired.with_columns(miss).sort("id"))


def _both(name: str) -> tuple[pl.Expr, pl.Expr]:
    return pl.col(name), pl.col(name + PARTNER)


def _candidates(tests: pl.DataFrame, textures: pl.DataFrame, reach: Reach) -> pl.DataFrame:
    """A length must cover the spot. Another spot need only be near it."""
    spot, test, point, lat = pl.col("is_spot"), pl.col("test"), pl.col("point"), pl.col("lat")
    start, end = (pl.col("site") * SITE_STRIDE_M + pl.col(name) for name in ("from_m", "to_m"))
    slack_m = spot * reach.distance_m + ROUNDING_M
    spot_point, spot_lat = pl.when(spot).then(point), pl.when(spot).then(lat)
    off_road_lat = pl.when(pl.col("from_m").is_null()).then(lat)
    degrees = 1.01 * reach.distance_m / METRES_PER_DEGREE
    searches = [
        (test, test, test),
        (point, spot_point, spot_point),
        (start, start - slack_m, end + slack_m),
        (off_road_lat, spot_lat - degrees, spot_lat + degrees),
        (lat, pl.when(spot).then(off_road_lat - degrees), off_road_lat + degrees),
    ]
    rows = pl.concat([_within(tests, textures, *search) for search in searches]).unique()
    partners = textures[rows["texture"]].select(pl.all().name.suffix(PARTNER))
    return tests[rows["test"]].hstack(partners)


def _within(
    tests: pl.DataFrame, textures: pl.DataFrame, key: pl.Expr, low: pl.Expr, high: pl.Expr
) -> pl.DataFrame:
    """Row numbers of each test and texture where the test's key lies in the texture's range."""
    keys = _numbers(tests, key)
    order = np.argsort(keys)[: np.count_nonzero(~np.isnan(keys))]
    first = np.searchsorted(keys[order], _numbers(textures, low), "left")
    counts = (np.searchsorted(keys[order], _numbers(textures, high), "right") - first).clip(0)
    if counts.sum() > MOST_CANDIDATES:
        raise CannotAnalyse(
            "too_crowded",
            f"So many tests share their places that there are over {MOST_CANDIDATES:,} possible "
            "pairs. Choose a shorter distance, or give separate spots separate test points.",
        )
    places = np.arange(counts.sum()) + np.repeat(first - (counts.cumsum() - counts), counts)
    return pl.DataFrame({"test": order[places], "texture": np.arange(len(counts)).repeat(counts)})


def _numbers(frame: pl.DataFrame, column: pl.Expr) -> NDArray[np.float64]:
    return frame.select(column.cast(pl.Float64)).to_series().to_numpy()


def _judged(candidates: pl.DataFrame, reach: Reach) -> pl.DataFrame:
    date, partner_date = _both("tested_on")
    shared = [pl.when(pl.Expr.eq(*_both(name))).then(pl.lit(name)) for name in ("test", "point")]
    measured = candidates.with_columns(
        match=pl.coalesce(*shared, pl.lit("distance")),
        gap_m=_gap_m(),
        days=(date - partner_date).dt.total_days().abs(),
    )
    checked = measured.with_columns(miss=_first_miss(reach))
    is_open = (pl.col("miss") == Miss.PARTNER_TAKEN) & (pl.col("match") == "distance")
    miss = pl.when(is_open & _is_ambiguous(is_open)).then(Miss.AMBIGUOUS).otherwise("miss")
    return checked.with_columns(miss=miss)


def _gap_m() -> pl.Expr:
    (at_m, from_m), to_m = _both("from_m"), pl.col("to_m" + PARTNER)
    along_m = (at_m - at_m.clip(from_m, to_m)) * pl.when(pl.Expr.eq(*_both("site"))).then(1)
    across_m = pl.Expr.sub(*_both("offset_m")).fill_null(0)
    north = pl.Expr.sub(*_both("lat"))
    east = pl.Expr.sub(*_both("lon")) * pl.col("lat").radians().cos()
    on_road_m = pl.when(from_m.is_not_null()).then(_hypot(along_m, across_m))
    return on_road_m.fill_null(METRES_PER_DEGREE * _hypot(north, east))


def _first_miss(reach: Reach) -> pl.Expr:
    """A candidate that passes every check can only lose to a closer one."""
    match, days = pl.col("match"), pl.col("days")
    is_near = (pl.col("gap_m") <= reach.distance_m + ROUNDING_M).fill_null(False)
    checks = [
        (match == "test", Miss.PARTNER_TAKEN),
        ((match == "distance") & ~is_near, Miss.NOTHING_NEAR),
        (_is_other_surface(), Miss.OTHER_SURFACE),
        ((match == "point") & (days > reach.point_days), Miss.TOO_LONG_APART),
        (match == "point", Miss.PARTNER_TAKEN),
        (days.is_null(), Miss.NO_DATE),
        (days > reach.days, Miss.TOO_LONG_APART),
        (_is_too_coarse(reach), Miss.COARSE_FIX),
    ]
    return pl.coalesce(*(pl.when(fails).then(miss) for fails, miss in checks), Miss.PARTNER_TAKEN)


def _is_other_surface() -> pl.Expr:
    (laid, partner_laid), (tested, partner_tested) = _both("laid_on"), _both("tested_on")
    differences = [pl.Expr.ne(*_both(name)) for name in SURFACE]
    return pl.any_horizontal(*differences, laid > partner_tested, partner_laid > tested)


def _is_too_coarse(reach: Reach) -> pl.Expr:
    (lane, partner_lane), (error_m, partner_error_m) = _both("lane"), _both("accuracy_m")
    return (
        (_hypot(error_m, partner_error_m) > reach.distance_m)
        | (lane.is_null() & partner_lane.is_not_null() & (error_m > LANE_ACCURACY_M))
        | (partner_lane.is_null() & lane.is_not_null() & (partner_error_m > LANE_ACCURACY_M))
    )


def _is_ambiguous(is_open: pl.Expr) -> pl.Expr:
    """One of the two does not say where it is across the road, and has a choice of places."""
    doubts = []
    for own, other in (("", PARTNER), (PARTNER, "")):
        is_precise = pl.col("accuracy_m" + own) <= PATH_ACCURACY_M
        is_pinpointed = is_precise & pl.col("offset_m" + own).is_not_null()
        for name in ("site", "lane", "wheel_path"):
            choices = pl.when(is_open).then(name + other).drop_nulls().n_unique().over("id" + own)
            doubts.append(pl.col(name + own).is_null() & ~is_pinpointed & (choices > 1))
    return pl.any_horizontal(doubts)


def _one_to_one(candidates: pl.DataFrame, reach: Reach) -> pl.DataFrame:
    """The surest and closest go first. The values themselves play no part in the choice."""
    match = pl.col("match")
    apart = pl.col("gap_m").fill_null(0) / reach.distance_m + pl.col("days") / max(reach.days, 1)
    ranked = candidates.sort(
        match != "test", match != "point", apart, "id", "id" + PARTNER, nulls_last=True
    )
    used_tests, used_partners, rows = set(), set(), []
    for row, (test, partner) in enumerate(ranked.select(_both("id")).iter_rows()):
        if test not in used_tests and partner not in used_partners:
            used_tests.add(test)
            used_partners.add(partner)
            rows.append(row)
    return ranked[rows]


def _hypot(one: pl.Expr, other: pl.Expr) -> pl.Expr:
    return (one**2 + other**2).sqrt()
