"""Whether a round's items are alike enough to send out (ISO 13528, annex B)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from scipy import special

from workers.refusals import CannotAnalyse
from workers.statistics.laboratories.cells import Cell, usual_count
from workers.statistics.laboratories.precision import precision_of
from workers.statistics.laboratories.proficiency import NEGLIGIBLE_SHARE

ADVISED_ITEMS = 10
CONFIDENCE = 0.95


@dataclass(frozen=True)
class Homogeneity:
    items: int
    replicates: int
    mean: float
    # Of the items' means, within an item, and between items.
    s_x: float
    s_w: float
    s_s: float

    def limit(self, sd: float) -> float:
        """What `s_s` may reach, for the round's σ."""
        return NEGLIGIBLE_SHARE * sd

    def widened_limit(self, sd: float) -> float:
        """Allows for the sampling error and the repeatability of the check itself."""
        between, within = self.items - 1, self.items * (self.replicates - 1)
        first = special.chdtri(between, 1 - CONFIDENCE) / between
        second = (special.fdtri(between, within, CONFIDENCE) - 1) / self.replicates
        return math.sqrt(first * self.limit(sd) ** 2 + second * self.s_w**2)


def homogeneity_of(items: Sequence[Cell]) -> Homogeneity:
    found = precision_of(items) if items else None
    if found is None or found.s_r is None or found.s_L is None or found.sd_of_means is None:
        raise CannotAnalyse(
            "too_few_items",
            f"Homogeneity needs at least 2 items, tested twice. Test {ADVISED_ITEMS} if you can.",
        )
    spreads = (found.sd_of_means, found.s_r, found.s_L)
    return Homogeneity(len(items), usual_count(items), found.m, *spreads)
