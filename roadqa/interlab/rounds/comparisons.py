"""What is worked out across a round's items, or across rounds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from roadqa.interlab.models import Participant, Round, RoundItem, RoundResult
from roadqa.interlab.rounds.analysis import (
    Level,
    by_kind,
    levels_by_round,
    levels_of,
    median_grades,
)
from workers.statistics.laboratories.cells import cells_of
from workers.statistics.laboratories.grading import Components, components_of, kappa_with_others
from workers.statistics.laboratories.homogeneity import Homogeneity, homogeneity_of
from workers.statistics.laboratories.proficiency import Score
from workers.statistics.laboratories.youden import Youden, youden_of

ROUNDS_IN_A_HISTORY = 12
VERDICTS = {
    "homogeneous": "Homogeneous",
    "borderline": "Homogeneous only within the check's own error",
    "not_homogeneous": "Not homogeneous: the items differ by more than σ allows",
    "no_sd": "No verdict until there is a σ",
}


@dataclass(frozen=True)
class Pairing:
    """Two samples of one kind, or a lone sample's first two replicates."""

    measured: str
    axes: tuple[str, str]
    points: dict[str, tuple[float, float]]
    youden: Youden | None


def pairings(levels: Sequence[Level]) -> list[Pairing]:
    found = []
    for alike in by_kind(levels):
        if len(alike) == 1 and alike[0].item.replicates > 1:
            found.append(_of_replicates(alike[0]))
        # An odd one out is paired with the one before it.
        starts = sorted({min(at, len(alike) - 2) for at in range(0, len(alike), 2)} - {-1})
        found += [_of_samples(alike[at], alike[at + 1]) for at in starts]
    return found


def _of_samples(first: Level, second: Level) -> Pairing:
    both = [code for code in first.cells if code in second.cells]
    points = {code: (first.cells[code].mean, second.cells[code].mean) for code in both}
    return _pairing((first.item.sample, second.item.sample), points, first, second)


def _of_replicates(level: Level) -> Pairing:
    values = {code: result.values for code, result in level.results.items()}
    points = {code: (its[0], its[1]) for code, its in values.items() if len(its) > 1}
    axes = f"{level.item.sample}, result 1", f"{level.item.sample}, result 2"
    return _pairing(axes, points, level)


def _pairing(
    axes: tuple[str, str], points: dict[str, tuple[float, float]], *levels: Level
) -> Pairing:
    kept = {
        code: point
        for code, point in points.items()
        if not any(level.results[code].excluded_because for level in levels)
    }
    return Pairing(levels[0].item.measured, axes, points, youden_of(kept))


def grading(levels: Sequence[Level]) -> list[tuple[RoundItem, Components | None]]:
    """For each item that has photos."""
    tested = {level.item.pk: level.precision for level in levels}
    shown = {level.item.photo_of_id for level in levels if level.item.photo_of_id}
    found = []
    for item in RoundItem.objects.filter(pk__in=shown):
        photos = [it.precision for it in levels if it.item.photo_of_id == item.pk and it.precision]
        found.append((item, components_of(photos, tested.get(item.pk))))
    return found


def kappas(levels: Sequence[Level]) -> list[tuple[str, dict[str, float | None]]]:
    """For each kind of grade, each laboratory's agreement with the others."""
    found = []
    for alike in by_kind([level for level in levels if level.item.is_grade]):
        grades, item = list(map(median_grades, alike)), alike[0].item
        codes = sorted({code for level in alike for code in level.results})
        title = f"{item.measured}, {'photos' if item.is_photo else 'own samples'}"
        found.append((title, {code: kappa_with_others(code, grades) for code in codes}))
    return found


@dataclass(frozen=True)
class HomogeneityCheck:
    found: Homogeneity
    sd: float | None

    @property
    def limit(self) -> float | None:
        return self.found.limit(self.sd) if self.sd else None

    @property
    def verdict(self) -> Literal["homogeneous", "borderline", "not_homogeneous", "no_sd"]:
        if not self.sd:
            return "no_sd"
        if self.found.s_s <= self.found.limit(self.sd):
            return "homogeneous"
        is_near = self.found.s_s <= self.found.widened_limit(self.sd)
        return "borderline" if is_near else "not_homogeneous"

    @property
    def words(self) -> str:
        return VERDICTS[self.verdict]


def homogeneity(item: RoundItem, level: Level | None = None) -> HomogeneityCheck | None:
    """Against the fixed σ, or else that of the closed round's `level`."""
    if not item.homogeneity:
        return None
    cells = cells_of({str(at): pair for at, pair in enumerate(item.homogeneity)})
    sd = level.proficiency.sd if level and level.proficiency else item.sd
    return HomogeneityCheck(homogeneity_of(cells), sd)


def homogeneity_now(item: RoundItem) -> HomogeneityCheck | None:
    levels = levels_of(item.round) if item.round.is_closed else []
    return homogeneity(item, next((level for level in levels if level.item == item), None))


def history(participant: Participant) -> list[tuple[Round, RoundItem, Score]]:
    """Its scores in the consortium's rounds, up to this one."""
    round = participant.round
    same = Participant.objects.filter(
        organisation=participant.organisation_id,
        guest_key=participant.guest_key,
        round__consortium=round.consortium_id,
        round__closed_at__lte=round.closed_at,
    )
    if participant.guest_key:
        same = same.exclude(pk__in=_sealed_by_others(participant))
    recent = list(same.select_related("round").order_by("-round__closed_at")[:ROUNDS_IN_A_HISTORY])
    levels = levels_by_round([then.round for then in recent])
    return [
        (then.round, level.item, level.scores[then.code])
        for then in reversed(recent)
        for level in levels[then.round_id]
        if then.code in level.scores
    ]


def _sealed_by_others(guest: Participant) -> list[int]:
    """A name proves nothing: the coordinator can invite it again, and keep the link."""
    namesakes = RoundResult.objects.filter(participant__guest_key=guest.guest_key, is_current=True)
    sealed = namesakes.exclude(source=RoundResult.Source.SHEET)
    if guest.secret_digest:
        sealed = sealed.exclude(participant__secret_digest=guest.secret_digest)
    return list(sealed.values_list("participant", flat=True).distinct())
