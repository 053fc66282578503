"""What a tray gives the rest of RoadQA: its analysis and measurements.

Every page, export and event reads those. A figure that is held back for blind entry is simply not
written there, so that none of them can give it away.
"""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from roadqa.accounts.models import User
from roadqa.coating.confirmed import mean_estimate_pct
from roadqa.coating.models import Estimate, Reading, Tray
from roadqa.jobs.events import publish
from roadqa.projects.locking import lock_project
from roadqa.results.details import Details
from roadqa.results.findings import Analysed, Finding, Value
from roadqa.results.models import Submission, Test
from roadqa.results.recording import record_typed
from workers.coating import spec
from workers.coating.spec import COVERAGE, GRADE, SCORE
from workers.contract import Basis, Notice, Outcome, Quantity
from workers.intervals import interval_keys
from workers.refusals import Refusal

VISUAL = Quantity(
    "visual_coverage_pct", "Coverage by eye", "By eye", "%", 1, family=COVERAGE.family
)
AUTOMATIC = "automatic_coverage_pct"
SPEC = replace(spec.SPEC, quantities=(*spec.SPEC.quantities, VISUAL))
MAPPED = (COVERAGE.key, SCORE.key, GRADE.key, VISUAL.key)
KEY = "tray"


def locked(tray: Tray) -> Tray:
    """Afresh, under the project's lock. Every change to a tray starts here."""
    lock_project(tray.project_id)
    related = ("project", "test__analysis", "test__submission", "automatic__tree", "confirmed")
    tray = Tray.objects.select_related(*related).get(pk=tray.pk)
    if not tray.test.is_current:
        raise Refusal("retracted", f"{tray} is retracted. Reinstate it before you change it.")
    return tray


def publish_tray(tray: Tray, user: User | None, submission: Submission | None = None) -> None:
    """Appends an analysis of the tray as it now stands. The caller holds the lock."""
    analysed, finding = findings_of(tray, tray.standing_estimates)
    record_typed(tray.test, user, analysed, finding)  # type: ignore[arg-type]
    if (submission := submission or tray.test.submission) and submission.result:
        summarise_on(submission, analysed)
    announce_tray(tray)


def announce_tray(tray: Tray) -> None:
    publish(tray.project_id, "coating", tray=tray.pk)


def summarise_on(submission: Submission, analysed: Analysed) -> None:
    outcome = analysed.outcome
    submission.result = {
        "values": outcome.values,
        "ranges": {},
        "bases": {name: outcome.basis_of(name) for name in outcome.values},
        "notes": outcome.notes,
        "inferred": outcome.inferred,
        "warnings": [asdict(notice) for notice in outcome.warnings],
        "artefacts": analysed.artefacts,
    }
    submission.save(update_fields=["result"])


def findings_of(tray: Tray, estimates: Sequence[Estimate]) -> tuple[Analysed, Finding]:
    """The model named is the latest to read the tray. A confirmed result names its own."""
    outcome = _held(tray, estimates) if tray.is_held else _shown(tray, estimates)
    analysed = Analysed(SPEC, outcome, {})
    if automatic := tray.automatic:
        analysed.settings, analysed.input_hashes = automatic.settings, automatic.input_hashes
        analysed.model_hash, analysed.validation = automatic.model_hash, automatic.validation
        analysed.artefacts = {} if tray.is_held else (tray.confirmed or automatic).artefacts
    values = outcome.values
    finding = Finding(
        key=KEY,
        name="",
        shape=Test.Shape.POINT,
        details=Details(),
        values=values,
        measurements=[
            Value(key, values[key], _reach(values, key)) for key in MAPPED if key in values
        ],
        warnings=outcome.warnings,
    )
    return analysed, finding


def interval_of(values: dict[str, Any], key: str) -> tuple[float, float] | None:
    ends = [values.get(end) for end in interval_keys(key)]
    return None if None in ends else (ends[0], ends[1])  # type: ignore[return-value]


def _reach(values: dict[str, float], key: str) -> float | None:
    interval = interval_of(values, key)
    return None if interval is None else (interval[1] - interval[0]) / 2


def _held(tray: Tray, estimates: Sequence[Estimate]) -> Outcome:
    message = (
        "Blind entry: the figures are held back until the operators have given their own. "
        f"Estimates so far: {len(estimates)} of {tray.held_for}."
    )
    return Outcome({}, warnings=[Notice("held_back", message)])


def _shown(tray: Tray, estimates: Sequence[Estimate]) -> Outcome:
    reading = tray.confirmed or tray.automatic
    outcome = outcome_of(reading) if reading else Outcome({})
    if tray.confirmed and tray.automatic:
        outcome.values[AUTOMATIC] = tray.automatic.values[COVERAGE.key]
        outcome.other_bases[AUTOMATIC] = Basis(tray.automatic.bases[COVERAGE.key])
    if (mean_pct := mean_estimate_pct(estimates)) is not None:
        counted = [each for each in estimates if each.coverage_pct is not None]
        blind = sum(each.is_blind for each in counted)
        outcome.values[VISUAL.key] = mean_pct
        outcome.other_bases[VISUAL.key] = Basis.MEASURED
        outcome.notes[VISUAL.key] = f"Mean of the operators: {len(counted)}, of whom {blind} blind"
    return outcome


def outcome_of(reading: Reading) -> Outcome:
    return Outcome(
        values=dict(reading.values),
        warnings=[Notice(**warning) for warning in reading.warnings],
        basis=Basis.INDICATIVE,
        other_bases={name: Basis(basis) for name, basis in reading.bases.items()},
        notes=dict(reading.notes),
        inferred=reading.inferred,
    )
