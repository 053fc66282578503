"""`coating` in the app: each submission is one tray."""

import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import PurePath

from django.utils import timezone

from roadqa.coating import bare
from roadqa.coating.maps import regrade
from roadqa.coating.models import Reading, Tray
from roadqa.coating.models.tray import RECORD_FIELDS, trays_with_photos_of
from roadqa.coating.publishing import (
    SPEC,
    announce_tray,
    findings_of,
    publish_tray,
    summarise_on,
)
from roadqa.coating.recording import blind_operators
from roadqa.coating.trees import tree_in_use
from roadqa.coating.validating import apply_validation
from roadqa.results.details import Details
from roadqa.results.findings import Analysed
from roadqa.results.models import Analysis, Submission, SubmissionFile, Test
from roadqa.results.recording import record_submission
from roadqa.results.registry import Method
from workers.coating.spec import COVERAGE
from workers.contract import Basis, Notice, Outcome
from workers.refusals import Refusal

LIGHTS_NUMBER = re.compile(r"[ ._-]?(light[ ._-]?)?\d{1,5}$", re.IGNORECASE)
CAMERAS_OWN = ("", "IMG", "DSC", "DSCN", "IMAGE")
RETRACTED = Notice("retracted", "Its test is retracted, so the result was not recorded.")


def store(submission: Submission, analysed: Analysed) -> list[Notice]:
    """A rerun adds a reading. Corrections and a confirmed result are left as they are."""
    known = Tray.objects.filter(test__submission=submission).first()
    if known and _is_retracted(known.test):
        summarise_on(submission, findings_of(known, known.standing_estimates)[0])
        return [RETRACTED]
    tray = known or _new_tray(submission)
    reading = analysed.prepared
    if reading.shows_thickness and reading.tree != tree_in_use(submission.project.organisation):
        # Another tree was put in use a moment ago, and that reruns only the trays already stored.
        reading = graded_reading(submission, analysed)
    tray.automatic = reading
    if not tray.is_held:
        tray.shown_at = tray.shown_at or timezone.now()
    notices = _record(submission, tray, is_new=known is None)
    _save(tray, reading)
    return notices


def graded_reading(submission: Submission, analysed: Analysed) -> Reading:
    """Unsaved. It is made before the lock is taken, so that nobody waits for a slow bucket."""
    project, reading = submission.project, _reading(submission, analysed)
    regrade(project.pk, reading, tree_in_use(project.organisation))
    return reading


def refuse_counting_twice(tests: Sequence[Test]) -> None:
    """For retracted trays whose photos were regrouped into others."""
    for test in tests:
        uploads = SubmissionFile.objects.filter(submission=test.submission_id).values("upload")
        sharing = test.project.trays.filter(test__submission__files__upload__in=uploads)
        if rival := sharing.filter(test__analysis__state=Analysis.State.CURRENT).first():
            raise Refusal(
                "photos_regrouped",
                f"Photos of {test} now belong to {rival}, and would be counted twice. Retract "
                "that one first.",
            )


def _new_tray(submission: Submission) -> Tray:
    """Regrouped photos show the same stones, so the record holds, and so does what was seen."""
    project = submission.project
    tray = Tray(project=project, held_for=blind_operators(project))
    if forebears := trays_with_photos_of(submission):
        described = forebears[0]
        for name in RECORD_FIELDS:
            setattr(tray, name, getattr(described, name))
        tray.series = tray.series_key()
        tray.held_for = max(each.held_for for each in forebears)
        tray.shown_at = min((each.shown_at for each in forebears if each.shown_at), default=None)
    return tray


def _is_retracted(test: Test) -> bool:
    return test.analysis is not None and test.analysis.state == Analysis.State.RETRACTED


def _record(submission: Submission, tray: Tray, is_new: bool) -> list[Notice]:
    if tray.was_typed:
        publish_tray(tray, submission.job.created_by if submission.job else None, submission)
        return []
    analysed, finding = findings_of(tray, [] if is_new else tray.standing_estimates)
    # The camera's fix is the laboratory's, and says nothing of where the stone was laid.
    taken = Details.among({"date": submission.facts.get("date")})
    details = Details(**submission.details).over(taken)
    mask = tray.automatic.inferred.get("mask") if tray.automatic else None
    finding = replace(finding, name=_name(submission, mask), details=details)
    notices = record_submission(submission, analysed, [finding])
    summarise_on(submission, analysed)
    tray.test = submission.tests.get(key=finding.key)
    return notices


def _save(tray: Tray, reading: Reading) -> None:
    """Each of the two points at the other."""
    tray.automatic = None
    tray.save()
    reading.tray = tray
    reading.save()
    tray.automatic = reading
    tray.save(update_fields=["automatic"])
    announce_tray(tray)


def _reading(submission: Submission, analysed: Analysed) -> Reading:
    outcome = analysed.outcome
    return Reading(
        **analysed.provenance(),
        originals=bare.originals_by_role(submission, analysed.settings | outcome.inferred),
        values=outcome.values,
        bases={name: outcome.basis_of(name).value for name in outcome.values},
        notes=_notes(outcome),
        warnings=[asdict(warning) for warning in outcome.warnings],
        stones=outcome.rows,
        made_by=submission.job.created_by if submission.job else None,
    )


def _notes(outcome: Outcome) -> dict[str, str]:
    """The method's note on coverage lists the scales, which the app shows as a table."""
    is_validated = outcome.basis_of(COVERAGE.key) == Basis.VALIDATED
    return {name: it for name, it in outcome.notes.items() if name != COVERAGE.key or is_validated}


def _name(submission: Submission, mask: str | None) -> str:
    """Of tray7_light1 to tray7_light8, what they share."""
    names = [file.name for file in submission.files.all()]
    stems = [PurePath(name).stem for name in names if name != mask]
    shared, *others = {LIGHTS_NUMBER.sub("", stem) for stem in stems}
    is_telling = len(stems) > 1 and not others and shared.upper() not in CAMERAS_OWN
    return shared if is_telling else stems[0]


COATING = Method(
    spec=SPEC,
    before_storing=graded_reading,
    store=store,
    project_settings=bare.settings_for,
    extra_files=bare.files_for,
    evidence_template="coating/evidence.html",
    summary_template="coating/summary.html",
    apply_validation=apply_validation,
    check_reinstating=refuse_counting_twice,
    keeps_pictures=True,
    is_off_road=True,
    photo_sorter="workers.coating.grouping:sort_trays",
)
