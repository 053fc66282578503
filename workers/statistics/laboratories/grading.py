"""How much of the laboratories' disagreement lies in reading the result, and not in the test."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from workers.statistics.laboratories.kappa import weighted_kappa
from workers.statistics.laboratories.precision import Precision


@dataclass(frozen=True)
class Components:
    """Standard deviations. Grading and the test add, as variances, to `s_R`."""

    photos: int
    s_grading: float
    s_R: float | None

    @property
    def s_test(self) -> float | None:
        return None if self.s_R is None else math.sqrt(max(0, self.s_R**2 - self.s_grading**2))

    @property
    def grading_share(self) -> float | None:
        return min(1.0, (self.s_grading / self.s_R) ** 2) if self.s_R else None


def components_of(photos: Sequence[Precision], tested: Precision | None) -> Components | None:
    """All saw the same photos, so their variance there is grading alone."""
    spreads = [(each.s_R**2, each.laboratories - 1) for each in photos if each.s_R is not None]
    if not spreads:
        return None
    variances, freedoms = zip(*spreads, strict=True)
    pooled = math.sqrt(statistics.fmean(variances, freedoms))
    return Components(len(spreads), pooled, tested.s_R if tested else None)


def kappa_with_others(name: str, items: Sequence[Mapping[str, float]]) -> float | None:
    """One grader against the median of the rest, over the items that both graded."""
    pairs = [
        (grades[name], statistics.median(grade for who, grade in grades.items() if who != name))
        for grades in items
        if name in grades and len(grades) > 1
    ]
    return weighted_kappa([own for own, _ in pairs], [rest for _, rest in pairs])
