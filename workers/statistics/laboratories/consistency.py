"""Mandel's h and k, Cochran and Grubbs (ISO 5725-2, 8.3). They flag, and never exclude."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import numpy as np

from workers.statistics.laboratories import critical
from workers.statistics.laboratories.cells import Cell, usual_count, variances_of
from workers.statistics.laboratories.precision import general_mean
from workers.statistics.laboratories.standards import LEVELS, Standard

# Means that differ by less than this share differ only by the rounding of their sums.
SAME_SHARE = 1e-12
TITLES = {
    "h": "Mandel's h",
    "k": "Mandel's k",
    "cochran": "Cochran's test",
    "grubbs_low": "Grubbs' test",
    "grubbs_high": "Grubbs' test",
    "grubbs_double_low": "Grubbs' test for two",
    "grubbs_double_high": "Grubbs' test for two",
}


@dataclass(frozen=True)
class Check:
    """One statistic, the laboratories that it is about, and its two critical values."""

    key: str
    names: tuple[str, ...]
    statistic: float
    straggler_from: float
    outlier_from: float

    @property
    def title(self) -> str:
        return TITLES[self.key]

    @property
    def flag(self) -> Literal["", "straggler", "outlier"]:
        # The test for two alone finds its outliers below the critical value.
        sign = -1 if "double" in self.key else 1
        if sign * abs(self.statistic) > sign * self.outlier_from:
            return "outlier"
        return "straggler" if sign * abs(self.statistic) > sign * self.straggler_from else ""


@dataclass
class Consistency:
    h: dict[str, Check] = field(default_factory=dict)
    k: dict[str, Check] = field(default_factory=dict)
    # Cochran's and Grubbs', by key.
    tests: dict[str, Check] = field(default_factory=dict)
    why_not: list[str] = field(default_factory=list)

    @property
    def flagged(self) -> list[Check]:
        checks = (*self.tests.values(), *self.h.values(), *self.k.values())
        return [check for check in checks if check.flag]


def consistency_of(cells: Sequence[Cell], standard: Standard = "iso5725") -> Consistency:
    found = Consistency()
    _check_spreads(found, cells, standard)
    _check_means(found, cells, standard)
    if standard == "e691":
        found.tests = {}
    return found


def _limits(critical_at: Callable[[float], float], standard: Standard) -> tuple[float, float]:
    straggler, outlier = map(critical_at, LEVELS[standard])
    return straggler, outlier


def _check_spreads(found: Consistency, cells: Sequence[Cell], standard: Standard) -> None:
    variances = variances_of(cells)
    p, total = len(variances), sum(variances.values())
    if p < 2:
        found.why_not.append("Mandel's k and Cochran's test need 2 laboratories with replicates.")
        return
    if total == 0:
        found.why_not.append("No replicates differ, so Mandel's k and Cochran's test do not apply.")
        return
    n = usual_count(cells)
    limits = _limits(partial(critical.mandel_k, p, n), standard)
    for name, variance in variances.items():
        found.k[name] = Check("k", (name,), math.sqrt(p * variance / total), *limits)
    widest = max(variances, key=variances.__getitem__)
    limits = _limits(partial(critical.cochran, p, n), standard)
    found.tests["cochran"] = Check("cochran", (widest,), variances[widest] / total, *limits)


def _check_means(found: Consistency, cells: Sequence[Cell], standard: Standard) -> None:
    p = len(cells)
    if p < 3:
        found.why_not.append("Mandel's h and Grubbs' test need at least 3 laboratories.")
        return
    ordered, m = sorted(cells, key=lambda cell: cell.mean), general_mean(cells)
    if math.isclose(ordered[0].mean, ordered[-1].mean, rel_tol=SAME_SHARE):
        found.why_not.append("All means are equal, so Mandel's h and Grubbs' test do not apply.")
        return
    spread = math.sqrt(sum((cell.mean - m) ** 2 for cell in cells) / (p - 1))
    limits = _limits(partial(critical.mandel_h, p), standard)
    for cell in cells:
        found.h[cell.name] = Check("h", (cell.name,), (cell.mean - m) / spread, *limits)
    if standard == "iso5725":
        checks = [*_grubbs("low", ordered), *_grubbs("high", ordered[::-1])]
        found.tests |= {check.key: check for check in checks}


def _grubbs(end: str, extreme_first: Sequence[Cell]) -> list[Check]:
    p, means = len(extreme_first), [cell.mean for cell in extreme_first]
    names = tuple(cell.name for cell in extreme_first[:2])
    distance = abs(means[0] - statistics.mean(means)) / statistics.stdev(means)
    limits = _limits(partial(critical.grubbs, p), "iso5725")
    single = Check(f"grubbs_{end}", names[:1], distance, *limits)
    # One far result would drag its innocent neighbour into the test for two.
    # Of four, any two that tie would make outliers of the other two.
    if p < 4 or single.flag == "outlier" or (p == 4 and means[2] == means[3]):
        return [single]
    share = float(critical.share_without_lowest_pair(np.array(means)))
    limits = _limits(partial(critical.double_grubbs, p), "iso5725")
    return [single, Check(f"grubbs_double_{end}", names, share, *limits)]
