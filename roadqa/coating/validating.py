"""Holding a model's coverage against operators' blind estimates, and what follows from it.

A confirmed tray is no reference, however much it was corrected: it starts as the model's own map.
"""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from functools import cached_property

from django.db import transaction

from roadqa.coating import bare
from roadqa.coating.confirmed import mean_estimate_pct
from roadqa.coating.models import Reading, Tray
from roadqa.coating.publishing import SPEC
from roadqa.coating.series import current_trays
from roadqa.projects.access import Access
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project
from roadqa.results.models import Submission
from roadqa.training.models import ModelVersion, Validation
from roadqa.training.rights import require_model_manager
from roadqa.training.validations import (
    Evidence,
    lapsed_validation,
    record_validation,
    standing_validation,
    why_never_valid,
)
from roadqa.training.versions import version_in_use
from workers.coating.learning.spec import BARE_ROLE, PHOTO_ROLE
from workers.coating.spec import COVERAGE, STONE_COUNT
from workers.contract import Basis, Notice, Outcome
from workers.refusals import Refusal
from workers.statistics.agreement import Agreement, agreement

REFERENCE = "estimates"
# With any other segmenter chosen, a tray may not have been read by the model that it names.
AUTO = "auto"
FEWEST_TRAYS = 8
LEAST_TOLERANCE_PCT, MOST_TOLERANCE_PCT = 0.5, 15.0


@dataclass(frozen=True)
class Pair:
    tray: Tray
    reading: Reading
    reference_pct: float

    @property
    def automatic_pct(self) -> float:
        return self.reading.values[COVERAGE.key]

    @property
    def difference_pct(self) -> float:
        return self.automatic_pct - self.reference_pct


@dataclass(frozen=True)
class Scope:
    """What a validation was checked on. Nothing is corrected, so overlay and figure agree."""

    reference: str
    method_version: str
    least_pct: float
    most_pct: float
    # Each is an aggregate's key with the way that it was photographed and read.
    setups: list[str]


@dataclass(frozen=True)
class Comparison:
    """Of the model in use."""

    project: Project

    @cached_property
    def version(self) -> ModelVersion:
        version = version_in_use(self.project.organisation, SPEC.name)
        assert version is not None, "there is always the starter"
        return version

    @cached_property
    def pairs(self) -> list[Pair]:
        return [each for each in self._unseen if self._is_this_models(each.reading)]

    @property
    def learnt_count(self) -> int:
        return len(self._judged) - len(self._unseen)

    @property
    def outdated_count(self) -> int:
        return len(self._unseen) - len(self.pairs)

    @cached_property
    def overall(self) -> Agreement | None:
        columns = [(each.automatic_pct, each.reference_pct) for each in self.pairs]
        return agreement(*zip(*columns, strict=True)) if columns else None

    @cached_property
    def validation(self) -> Validation | None:
        return standing_validation(self.project.organisation, SPEC.name, self.version.sha256)

    @property
    def lapsed(self) -> Validation | None:
        return lapsed_validation(self.project.organisation, SPEC.name, self.version.sha256)

    @property
    def obstacle(self) -> Refusal | None:
        """What stands in the way, whatever the tolerance."""
        if refusal := why_never_valid(self.version):
            return refusal
        if len(self.pairs) >= FEWEST_TRAYS:
            return None
        return Refusal(
            "too_few_trays",
            f"Validating needs {FEWEST_TRAYS} trays that have a blind estimate, and that this "
            f"model read and never learnt from. So far: {len(self.pairs)}.",
        )

    def _is_this_models(self, reading: Reading) -> bool:
        read_by = (reading.model_hash, reading.method_version, reading.settings["segmenter"])
        return read_by == (self.version.sha256, SPEC.version, AUTO)

    @cached_property
    def _judged(self) -> list[Pair]:
        trays = current_trays(self.project).filter(held_for=0)
        loaded = trays.select_related("automatic").prefetch_related("estimates")
        return [
            Pair(tray, tray.automatic, reference_pct)
            for tray in loaded.defer("automatic__stones")
            if tray.automatic and (reference_pct := _blind_pct(tray)) is not None
        ]

    @cached_property
    def _unseen(self) -> list[Pair]:
        learnt = _specimens_among(self.project, self.version.card.sources)
        return [each for each in self._judged if each.tray.specimen not in learnt]


@transaction.atomic
def validate(access: Access, tolerance_pct: float) -> Validation:
    require_model_manager(access)
    lock_project(access.project.pk)
    if not LEAST_TOLERANCE_PCT <= tolerance_pct <= MOST_TOLERANCE_PCT:
        message = f"Give a tolerance of {LEAST_TOLERANCE_PCT:g} to {MOST_TOLERANCE_PCT:g} points."
        raise Refusal("bad_tolerance", message)
    comparison = Comparison(access.project)
    if refusal := comparison.obstacle:
        raise refusal
    evidence = _evidence(comparison, tolerance_pct)
    return record_validation(access, SPEC.name, comparison.version.sha256, evidence)


def apply_validation(submission: Submission, outcome: Outcome, validation: Validation) -> None:
    """Only coverage was checked, so the score and the grade stay indicative."""
    scope = Scope(**(validation.correction or {}))
    if cause := _why_not(submission, outcome, scope):
        message = f"{cause} Its coverage is therefore indicative until it is confirmed."
        outcome.warnings.append(Notice("outside_validation", message))
        return
    for name in outcome.values:
        if name.startswith("coverage"):
            outcome.other_bases[name] = Basis.VALIDATED
    outcome.notes[COVERAGE.key] = (
        f"Checked against operators' blind estimates: error {validation.error:.1f} points (RMS), "
        f"n = {validation.n}"
    )


def _blind_pct(tray: Tray) -> float | None:
    return mean_estimate_pct(each for each in tray.standing_estimates if each.is_blind)


def _why_not(submission: Submission, outcome: Outcome, scope: Scope) -> str:
    coverage_pct = outcome.values[COVERAGE.key]
    if any(notice.code.startswith("dark_aggregate") for notice in outcome.warnings):
        return "Dark stone may have been taken for bitumen."
    if scope.method_version != SPEC.version:
        return "The model was validated with an earlier version of the method."
    tray = Tray.objects.filter(test__submission=submission).first() or Tray()
    settings = bare.settings_for(submission) | submission.settings
    if settings.get("segmenter", AUTO) != AUTO:
        return "A segmenter was chosen for this tray, in place of the validated one."
    roles = bare.originals_by_role(submission, settings | outcome.inferred)
    if _setup(tray, roles, outcome.values) not in scope.setups:
        named = "this aggregate" if tray.aggregate else "trays whose aggregate is not stated"
        return f"The model was not validated on {named}, photographed and read in this way."
    if not scope.least_pct <= coverage_pct <= scope.most_pct:
        return (
            f"The model was validated from {scope.least_pct:.0f} to {scope.most_pct:.0f} % "
            "coverage, and this tray lies outside that."
        )
    return ""


def _setup(tray: Tray, roles: Collection[str], values: Collection[str]) -> str:
    parts = (
        tray.aggregate_key,
        "one light" if PHOTO_ROLE in roles else "several lights",
        "bare photo" if BARE_ROLE in roles else "no bare photo",
        "stones" if STONE_COUNT.key in values else "loose",
    )
    return ", ".join(parts)


def _specimens_among(project: Project, sources: Collection[str]) -> set[str]:
    """The same stones at another time are no test of a model, and nor are retracted ones."""
    learnt = set(sources)
    trays = project.trays.select_related("automatic").defer("automatic__stones") if learnt else []
    return {it.specimen for it in trays if it.automatic and learnt & {*it.automatic.input_hashes}}


def _evidence(comparison: Comparison, tolerance_pct: float) -> Evidence:
    pairs, overall = comparison.pairs, comparison.overall
    assert overall is not None
    read_pct = [each.automatic_pct for each in pairs]
    setups = {_setup(p.tray, p.reading.originals, p.reading.values) for p in pairs}
    scope = Scope(
        reference=REFERENCE,
        method_version=SPEC.version,
        least_pct=max(0.0, min(read_pct) - tolerance_pct),
        most_pct=min(100.0, max(read_pct) + tolerance_pct),
        setups=sorted(setups),
    )
    return Evidence(
        quantity=COVERAGE.key,
        unit="points",
        error=overall.rmse,
        bias=overall.bias,
        n=overall.n,
        tolerance=tolerance_pct,
        test_ids=[each.tray.pk for each in pairs],
        reference_test_ids=[],
        sources={source for each in pairs for source in each.reading.input_hashes},
        correction=asdict(scope),
    )
