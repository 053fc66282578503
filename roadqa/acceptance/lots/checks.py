"""Holds a lot's values against a limit, by its decision rule, and says why in words."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from roadqa.acceptance.lots.verdicts import LACKING, Check, LimitVerdict
from roadqa.acceptance.models import Limit, Lot, Outcome
from roadqa.acceptance.specifications.wording import bounds_text
from roadqa.wording import counted
from workers.statistics.lots.pwl import FEWEST_VALUES
from workers.statistics.lots.rounding import margin, rounded

STATES = np.array(["within", "close", "doubtful", "outside"])
WITHIN, CLOSE, DOUBTFUL, OUTSIDE = range(4)
PASS, FAIL, NOT_ENOUGH = Outcome.PASS.value, Outcome.FAIL.value, Outcome.NOT_ENOUGH.value
_OUTCOMES = (PASS, PASS, NOT_ENOUGH, FAIL)
# A check, and the clause that tells why it did not pass.
Finding = tuple[Check, str]


def worst(outcomes: Iterable[str]) -> Outcome:
    found = set(outcomes)
    return Outcome(next((each for each in (FAIL, NOT_ENOUGH, PASS) if each in found), NOT_ENOUGH))


def room(limit: Limit, values: Any, lower: float | None, upper: float | None) -> Any:
    """How far inside the nearer bound each value is once rounded, in the limit's own unit."""
    written = rounded(values * limit.factor, limit.decimals, limit.rounding)
    above = math.inf if lower is None else margin(written, lower * limit.factor)
    below = math.inf if upper is None else -margin(written, upper * limit.factor)
    return np.minimum(above, below) + np.zeros_like(written)


def states(limit: Limit, inside: Any, uncertainty: Any) -> Any:
    # Stored uncertainties have single precision.
    band = np.round(uncertainty * limit.factor, 7)
    is_near = (inside < band) & (inside >= -band)
    is_outside = inside < (0 if limit.near_limit == Limit.NearLimit.SIMPLE else -band)
    near = DOUBTFUL if limit.near_limit == Limit.NearLimit.GUARDED else CLOSE
    return np.where(is_outside, OUTSIDE, np.where(is_near, near, WITHIN))


def conclude(lot: Lot, found: LimitVerdict, values: np.ndarray, uncertainty: np.ndarray) -> None:
    """One value outside fails a lot at once. A mean or a percentage waits for enough tests."""
    limit = found.limit
    inside = room(limit, values, limit.least, limit.greatest)
    state = states(limit, inside, uncertainty)
    found.columns["state"] = STATES[state].tolist()
    amount = _amount(found)
    is_enough = amount[0].outcome == PASS
    findings = [
        amount,
        *_singles(lot, found, state, inside),
        *_mean(found, uncertainty, is_enough),
        *_percent_within(found, is_enough),
    ]
    found.checks = [check for check, _ in findings]
    found.outcome = worst(check.outcome for check in found.checks).value
    clauses = [clause for check, clause in findings if check.outcome == found.outcome and clause]
    found.sentence = f"{limit.name}: {'; '.join(clauses)}."
    if found.outcome == NOT_ENOUGH and not is_enough:
        found.sentence += _commonest_gap(found)


def _commonest_gap(found: LimitVerdict) -> str:
    """Tests that only lack a detail or an approval need no second trip to the site."""
    tally = Counter(reason for _, reason in {(it.test_id, it.reason) for it in found.uses})
    reason = max(LACKING, key=lambda each: tally[each])
    count, lack = tally[reason], LACKING[reason]
    return f" {counted(count, 'test')} left out for want of {lack}." if count else ""


def _amount(found: LimitVerdict) -> Finding:
    limit = found.limit
    if found.valid_share_pct is None:
        wanted = limit.tests_required or 1
        outcome = PASS if found.places >= wanted else NOT_ENOUGH
        clause = f"{found.places:,} of {counted(wanted, 'test')} required"
        if outcome == PASS:
            clause = f"{counted(found.places, 'test')} ({wanted:,} required)"
        return Check("Tests", f"at least {wanted:,}", f"{found.places:,}", outcome), clause
    is_met = margin(found.valid_share_pct, limit.valid_share_pct) >= 0
    # Rounded down, so that a share which falls short never reads as the one required.
    share = f"{math.floor(round(found.valid_share_pct * 10, 6)) / 10:g} %"
    needed = f"{limit.valid_share_pct:g} %"
    clause = f"{share} of the length is valid" + f", and {needed} is required" * (not is_met)
    return Check(
        "Valid length", f"at least {needed}", share, PASS if is_met else NOT_ENOUGH
    ), clause


def _singles(
    lot: Lot, found: LimitVerdict, state: np.ndarray, inside: np.ndarray
) -> Iterator[Finding]:
    limit = found.limit
    if limit.least is None and limit.greatest is None:
        return
    required = bounds_text(limit, limit.least, limit.greatest)
    if not found.n:
        yield Check("Each value", required, "", NOT_ENOUGH), ""
        return
    level = int(state.max())
    at = int(np.argmin(np.where(state == level, inside, np.inf)))
    value, alike = limit.text(found.columns["value"][at]), int((state == level).sum())
    span = f"{limit.number_text(found.least)} to {limit.text(found.greatest)}"
    clause = f"every value is {required}"
    if level != WITHIN:
        place = lot.span_text(found.columns["from_m"][at], found.columns["to_m"][at])
        others = f" (the worst of {alike:,})" * (alike > 1)
        clause = f"{value} at {place}{others} {_stands(level, required)}"
    yield Check("Each value", required, span if found.n > 1 else value, _OUTCOMES[level]), clause


def _stands(level: int, required: str) -> str:
    return {
        WITHIN: f"is {required}",
        CLOSE: f"is accepted, within the uncertainty of the limit of {required}",
        DOUBTFUL: f"is within the uncertainty of the limit of {required}, so test again",
        OUTSIDE: f"should be {required}",
    }[level]


def _mean(found: LimitVerdict, uncertainty: np.ndarray, is_enough: bool) -> Iterator[Finding]:
    limit = found.limit
    bounds = limit.mean_least, limit.mean_greatest
    if bounds == (None, None):
        return
    required, mean = bounds_text(limit, *bounds), limit.text(found.mean)
    if not is_enough or found.mean is None:
        yield Check("Lot mean", required, mean, NOT_ENOUGH), ""
        return
    # A method's error is common to its values, so averaging does not shrink it.
    level = int(states(limit, room(limit, found.mean, *bounds), uncertainty.mean()))
    clause = f"the mean of {mean} {_stands(level, required)}"
    yield Check("Lot mean", required, mean, _OUTCOMES[level]), clause


def _percent_within(found: LimitVerdict, is_enough: bool) -> Iterator[Finding]:
    limit = found.limit
    if limit.pwl_pct is None:
        return
    name = f"Percent within limits ({bounds_text(limit, limit.pwl_lower, limit.pwl_upper)})"
    required = f"at least {limit.pwl_pct:g} %"
    if found.pwl_pct is None:
        clause = f"percent within limits needs {FEWEST_VALUES} values" * is_enough
        yield Check(name, required, "", NOT_ENOUGH), clause
        return
    percent = float(rounded(found.pwl_pct, 0, limit.rounding))
    outcome = NOT_ENOUGH if not is_enough else PASS if margin(percent, limit.pwl_pct) >= 0 else FAIL
    clause = f"{percent:g} % is within limits, and {limit.pwl_pct:g} % is required" * is_enough
    yield Check(name, required, f"{percent:g} %", outcome), clause
