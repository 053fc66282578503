"""A closed round's statistics. Laboratories are known here by their codes alone."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from roadqa.interlab.models import Round, RoundItem, RoundResult
from roadqa.interlab.rounds.running import require_state
from workers.refusals import CannotAnalyse
from workers.statistics.laboratories.cells import Cell, cells_of
from workers.statistics.laboratories.consistency import Consistency, consistency_of
from workers.statistics.laboratories.precision import Precision, precision_of
from workers.statistics.laboratories.proficiency import (
    FEWEST_FOR_CONSENSUS,
    Proficiency,
    Result,
    Score,
    proficiency_of,
)
from workers.statistics.laboratories.standards import Standard

TIES_CAUTION = "Some results tie, so the outlier tests can flag a small difference."


@dataclass
class Level:
    item: RoundItem
    standard: Standard
    # In the order of the codes, which says nothing.
    results: dict[str, RoundResult]

    @cached_property
    def cells(self) -> dict[str, Cell]:
        values = {code: result.values for code, result in self.results.items()}
        return {cell.name: cell for cell in cells_of(values)}

    @cached_property
    def kept(self) -> list[Cell]:
        return [it for it in self.cells.values() if not self.results[it.name].excluded_because]

    @cached_property
    def precision(self) -> Precision | None:
        return precision_of(self.kept) if self.kept else None

    @cached_property
    def consistency(self) -> Consistency:
        """Of the results that are not excluded."""
        return consistency_of(self.kept, self.standard)

    @cached_property
    def proficiency(self) -> Proficiency | None:
        results = [
            Result(code, self.cells[code].mean, it.uncertainty, 2, bool(it.excluded_because))
            for code, it in self.results.items()
        ]
        item = self.item
        try:
            return proficiency_of(results, item.assigned, item.sd, item.assigned_uncertainty)
        except CannotAnalyse:
            return None

    @cached_property
    def scores(self) -> dict[str, Score]:
        return {it.result.name: it for it in self.proficiency.scores} if self.proficiency else {}

    def flags(self, code: str) -> list[str]:
        flagged = (check for check in self.consistency.flagged if code in check.names)
        return [f"{check.title}: {check.flag}" for check in flagged]

    @property
    def score_notes(self) -> list[str]:
        if self.proficiency is None:
            return [
                f"There are no scores: a consensus needs at least {FEWEST_FOR_CONSENSUS} "
                f"laboratories, and {len(self.kept)} counted here."
            ]
        notes = [notice.message for notice in self.proficiency.notices]
        if self.proficiency.uses_z_prime:
            notes.append("The assigned value's uncertainty is over 0.3 σ, so z′ gives the signal.")
        return notes

    @property
    def notes(self) -> list[str]:
        if self.precision is None:
            return ["No result counts here, so there is no precision.", *self.score_notes]
        why_not = filter(None, (self.precision.why_not, *self.consistency.why_not))
        has_ties = len({cell.mean for cell in self.kept}) < len(self.kept)
        caution = [TIES_CAUTION] if has_ties and self.consistency.flagged else []
        return [*why_not, *caution, *self.score_notes]


def levels_of(round: Round) -> list[Level]:
    return levels_by_round([round])[round.pk]


def levels_by_round(rounds: Sequence[Round]) -> dict[int, list[Level]]:
    """The only reader of more than one laboratory's values, and only of closed rounds."""
    for round in rounds:
        require_state(round, Round.State.CLOSED)
    results: dict[int, dict[str, RoundResult]] = defaultdict(dict)
    current = RoundResult.objects.filter(item__round__in=rounds, is_current=True)
    for result in current.select_related("participant").order_by("participant__code"):
        results[result.item_id][result.participant.code] = result
    levels: dict[int, list[Level]] = {round.pk: [] for round in rounds}
    items = RoundItem.objects.filter(round__in=rounds, photos_only=False).select_related("round")
    for item in sorted(items, key=lambda item: item.is_photo):
        standard = cast(Standard, item.round.standard)
        levels[item.round_id].append(Level(item, standard, results[item.pk]))
    return levels


def by_kind(levels: Sequence[Level]) -> list[list[Level]]:
    kinds = defaultdict(list)
    for level in levels:
        kinds[level.item.kind].append(level)
    return list(kinds.values())


def median_grades(level: Level) -> dict[str, float]:
    return {cell.name: statistics.median(level.results[cell.name].values) for cell in level.kept}
