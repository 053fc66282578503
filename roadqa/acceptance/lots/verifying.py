"""The contractor's results against the agency's, for each limit."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from roadqa.acceptance.lots.evidence import Evidence
from roadqa.acceptance.lots.judging import gather, judge_limit
from roadqa.acceptance.models import Limit, Lot
from roadqa.acceptance.specifications.versions import limits_in_force
from roadqa.projects.models import Project
from roadqa.results.models import Test
from workers.statistics.lots.comparison import SIGNIFICANCE, Comparison, Sample, compare


@dataclass(frozen=True)
class Verification:
    limit: Limit
    contractor: Sample
    agency: Sample
    comparison: Comparison | None

    @property
    def sentence(self) -> str:
        if not (found := self.comparison):
            return "The tests need two or more results from each side."
        differing = ["spreads"] * found.variances_differ + ["means"] * found.means_differ
        if differing:
            return f"The {' and the '.join(differing)} differ by more than chance explains."
        return "Neither the spreads nor the means differ by more than chance explains."


def verify(
    project: Project, lots: Sequence[Lot], significance: float = SIGNIFICANCE
) -> list[Verification]:
    """Control tests are the contractor's, and acceptance tests the agency's. Lots are pooled."""
    limits, found = limits_in_force(project), []
    if not (lots and limits):
        return []
    evidence = gather(project, lots, limits)
    for limit in limits:
        contractor = _sample(evidence, lots, limit, Test.Purpose.CONTROL)
        if contractor.n:
            agency = _sample(evidence, lots, limit, Test.Purpose.ACCEPTANCE)
            comparison = compare(contractor, agency, significance)
            found.append(Verification(limit, contractor, agency, comparison))
    return found


def _sample(evidence: Evidence, lots: Sequence[Lot], limit: Limit, purpose: str) -> Sample:
    """Counted by all the limit's other rules."""
    one_sided = copy(limit)
    one_sided.purposes = [str(purpose)]
    verdicts = filter(None, (judge_limit(evidence, lot, one_sided) for lot in lots))
    return Sample.of(np.array([it for each in verdicts for it in each.columns.get("value", ())]))
