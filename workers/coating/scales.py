"""The grades and verdicts that follow from a score or a coverage."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import floor

import numpy as np
from numpy.typing import NDArray

from workers.coating.film import SCORE_WEIGHTS, SURFACES

# One row per stone: its shares of bare, insufficient, thin and thick, which add up to 1.
Shares = NDArray[np.float64]
# Gives one grade for each row.
GradeRule = Callable[[Shares], Sequence[float] | NDArray[np.float64]]

GRADES = (2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0)
# The least score R for each grade above 2. These are RoadQA's own: the paper's tree is unpublished.
GRADE_CUTOFFS_PCT = (25, 40, 55, 70, 80, 90)
GRADE_NOTE = "RoadQA's own cut-offs on the score R, not the paper's"
# JTG E20 puts no number on "about none" and "bare".
NEXT_TO_NONE_PCT = 1
# Sums of shares miss a round figure by a rounding error, which must not cost a step.
DECIMALS = 9


@dataclass(frozen=True)
class Scale:
    key: str
    label: str
    rule: str
    read: Callable[[float], str]


@dataclass(frozen=True)
class Rating:
    key: str
    label: str
    rule: str
    result: str


def score_pct(shares: Shares) -> NDArray[np.float64]:
    return 100 * shares @ np.array([SCORE_WEIGHTS[film] for film in SURFACES])


def default_grades(shares: Shares) -> NDArray[np.float64]:
    steps = np.searchsorted(GRADE_CUTOFFS_PCT, score_pct(shares).round(DECIMALS), side="right")
    return np.array(GRADES)[steps]


def jtg_grade(coverage_pct: float) -> int:
    stripped_pct = round(100 - coverage_pct, DECIMALS)
    limits = ((NEXT_TO_NONE_PCT, 5), (10, 4), (30, 3), (100 - NEXT_TO_NONE_PCT, 2))
    return next((grade for limit, grade in limits if stripped_pct < limit), 1)


def csn_class(coverage_pct: float) -> str:
    limits = ((97, "excellent"), (90, "good"), (80, "satisfactory"))
    reached = (name for limit, name in limits if round(coverage_pct, DECIMALS) >= limit)
    return next(reached, "unsatisfactory")


def aashto_result(coverage_pct: float) -> str:
    return "above 95 %" if round(coverage_pct, DECIMALS) > 95 else "below 95 %"


def uncovered_pct(coverage_pct: float) -> int:
    return floor(100 - coverage_pct + 0.5)


def nearest_five_pct(coverage_pct: float) -> int:
    return 5 * floor(coverage_pct / 5 + 0.5)


SCALES = (
    Scale(
        "jtg_t0616",
        "JTG E20 T0616",
        "By stripped area: 5 about none (taken as under 1 %), 4 under 10 %, 3 under 30 %, "
        "2 over 30 %, 1 bare (taken as 99 % or more).",
        lambda coverage_pct: f"grade {jtg_grade(coverage_pct)}",
    ),
    Scale(
        "csn_73_6161",
        "ČSN 73 6161",
        "By coverage: excellent from 97 %, good from 90 %, satisfactory from 80 %.",
        csn_class,
    ),
    Scale("aashto_t182", "AASHTO T 182", "Coverage is only above or below 95 %.", aashto_result),
    Scale(
        "is_6241",
        "IS 6241",
        "The share uncovered. The result is the mean of three samples.",
        lambda coverage_pct: f"{uncovered_pct(coverage_pct)} % uncovered",
    ),
    Scale(
        "en_12697_11",
        "EN 12697-11 rolling bottle",
        "Coverage to the nearest 5 % (this rounding is unconfirmed). The result is the mean of "
        "three bottles, each read by two operators.",
        lambda coverage_pct: f"{nearest_five_pct(coverage_pct)} % covered",
    ),
)


def ratings(coverage_pct: float) -> list[Rating]:
    """For one tray, an operator's estimate, or the mean of several bottles."""
    return [Rating(each.key, each.label, each.rule, each.read(coverage_pct)) for each in SCALES]
