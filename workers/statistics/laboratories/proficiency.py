"""Each laboratory's scores against an assigned value (ISO 13528, 9)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from workers.contract import Notice
from workers.refusals import CannotAnalyse
from workers.statistics.laboratories.robust import Consensus, algorithm_a

FEWEST_FOR_CONSENSUS = 3
FEWEST_FOR_CONFIDENCE = 8
NEGLIGIBLE_SHARE = 0.3
COVERAGE_FACTOR = 2.0
Signal = Literal["satisfactory", "warning", "action"]


@dataclass(frozen=True)
class Result:
    name: str
    value: float
    expanded_uncertainty: float | None = None
    coverage_factor: float = COVERAGE_FACTOR
    # Left out of the consensus by a person. It is still scored.
    is_excluded: bool = False


@dataclass(frozen=True)
class Score:
    result: Result
    z: float | None
    z_prime: float | None
    zeta: float | None
    En: float | None
    # z′ where the assigned value's own uncertainty matters, and else z.
    deciding: float | None

    @property
    def signal(self) -> Signal:
        """Judged as printed, to two decimals. A score that cannot be finite calls for action."""
        size = math.inf if self.deciding is None else round(abs(self.deciding), 2)
        return "satisfactory" if size <= 2 else "warning" if size < 3 else "action"


@dataclass
class Proficiency:
    assigned: float
    sd: float
    # The standard uncertainty of the assigned value.
    uncertainty: float
    # None where both were fixed beforehand.
    consensus: Consensus | None
    scores: list[Score] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)

    @property
    def uses_z_prime(self) -> bool:
        return self.uncertainty > NEGLIGIBLE_SHARE * self.sd


def proficiency_of(
    results: Sequence[Result],
    assigned: float | None = None,
    sd: float | None = None,
    uncertainty: float | None = None,
    step: float | None = None,
) -> Proficiency:
    """What was not fixed beforehand comes from the results. `uncertainty` is of `assigned`."""
    if assigned is not None and sd is not None:
        found = Proficiency(assigned, sd, uncertainty or 0.0, None)
    else:
        consensus = _consensus([each.value for each in results if not each.is_excluded], step)
        if assigned is None:
            assigned, uncertainty = consensus.mean, consensus.uncertainty
        found = Proficiency(assigned, sd or consensus.sd, uncertainty or 0.0, consensus)
        found.notices = _notices(consensus)
    found.scores = [_score(result, found) for result in results]
    return found


def _consensus(values: list[float], step: float | None) -> Consensus:
    if len(values) < FEWEST_FOR_CONSENSUS:
        raise CannotAnalyse(
            "too_few_laboratories",
            f"A consensus needs at least {FEWEST_FOR_CONSENSUS} laboratories, and there are "
            f"{len(values)}. Add results, or fix the assigned value and σ beforehand.",
        )
    return algorithm_a(values, step)


def _notices(consensus: Consensus) -> list[Notice]:
    notices = [Notice("tied_results", consensus.fallback)] if consensus.fallback else []
    if consensus.count < FEWEST_FOR_CONFIDENCE:
        message = (
            f"With only {consensus.count} laboratories the consensus is uncertain, and an outlier "
            "can hide in its spread. Fix the assigned value and σ beforehand for firm scores."
        )
        notices.append(Notice("few_laboratories", message))
    return notices


def _score(result: Result, found: Proficiency) -> Score:
    error, expanded = result.value - found.assigned, result.expanded_uncertainty
    z, z_prime = _ratio(error, found.sd), _ratio(error, found.sd, found.uncertainty)
    zeta = en = None
    if expanded is not None:
        zeta = _ratio(error, expanded / result.coverage_factor, found.uncertainty)
        en = _ratio(error, expanded, COVERAGE_FACTOR * found.uncertainty)
    return Score(result, z, z_prime, zeta, en, z_prime if found.uses_z_prime else z)


def _ratio(error: float, *spreads: float) -> float | None:
    if spread := math.hypot(*spreads):
        return error / spread
    return 0.0 if abs(error) < 1e-12 else None
