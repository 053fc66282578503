"""Repeatability and reproducibility of one level (ISO 5725-2, 8.4; ASTM E691 where balanced)."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from workers.statistics.laboratories.cells import Cell

# The 95 % limit for the difference of two results: 1.96·√2, as the standards round it.
LIMIT_FACTOR = 2.8


@dataclass(frozen=True)
class Precision:
    """`why_not` explains any figure that is None."""

    laboratories: int
    results: int
    m: float
    s_r: float | None = None
    s_L: float | None = None
    s_R: float | None = None
    sd_of_means: float | None = None
    mean_square_between: float | None = None
    why_not: str = ""

    @property
    def r(self) -> float | None:
        return None if self.s_r is None else LIMIT_FACTOR * self.s_r

    @property
    def R(self) -> float | None:
        return None if self.s_R is None else LIMIT_FACTOR * self.s_R


def general_mean(cells: Sequence[Cell]) -> float:
    first = cells[0].mean
    offsets = [cell.mean - first for cell in cells]
    return first + statistics.fmean(offsets, [cell.count for cell in cells])


def precision_of(cells: Sequence[Cell]) -> Precision:
    """Takes at least one cell."""
    p, total, m = len(cells), sum(cell.count for cell in cells), general_mean(cells)
    squares = sum((cell.count - 1) * (cell.sd or 0) ** 2 for cell in cells)
    s_r = math.sqrt(squares / (total - p)) if total > p else None
    if p < 2:
        return Precision(p, total, m, s_r, why_not="Reproducibility needs at least 2 laboratories.")
    between = sum(cell.count * (cell.mean - m) ** 2 for cell in cells) / (p - 1)
    sd_of_means = statistics.stdev(cell.mean for cell in cells)
    if s_r is None:
        why_not = "Repeatability needs replicates, and each laboratory has one result."
        return Precision(p, total, m, None, None, sd_of_means, sd_of_means, between, why_not)
    cell_size = (total - sum(cell.count**2 for cell in cells) / total) / (p - 1)
    s_L = math.sqrt(max(0, (between - s_r**2) / cell_size))
    return Precision(p, total, m, s_r, s_L, math.hypot(s_r, s_L), sd_of_means, between)
