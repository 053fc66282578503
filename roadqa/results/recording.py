"""Writes findings as tests, analyses and measurements. A rerun supersedes and erases nothing."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction
from django.template.defaultfilters import pluralize

from roadqa.accounts.models import Organisation, User
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project
from roadqa.results.bulk import in_batches, save_fields
from roadqa.results.describing import Describer
from roadqa.results.editing import DESCRIPTION_FIELDS, MOVE_FIELDS, follow_points
from roadqa.results.findings import Analysed, Finding
from roadqa.results.history.acts import record_act
from roadqa.results.measurements import add_measurements, announce, set_state
from roadqa.results.models import Analysis, Change, Submission, Test
from roadqa.results.purposes import is_contractor, usual_purpose
from roadqa.results.review.reopening import ask_for_review
from workers.contract import Notice


def record_submission(
    submission: Submission, analysed: Analysed, findings: Sequence[Finding]
) -> list[Notice]:
    """On a rerun, what people have edited, moved or retracted stays as they left it."""
    earlier = {test.key: test for test in submission.tests.select_related("analysis")}
    retracted = {key for key, test in earlier.items() if _is_retracted(test)}
    findings = [finding for finding in findings if finding.key not in retracted]
    project, sender = submission.project, submission.created_by
    organisation = organisation_of(sender, project)
    tests = [
        earlier.get(finding.key) or _new_test(project, sender, organisation, submission, finding)
        for finding in findings
    ]
    describer = _describe(submission, tests, findings)
    set_state([test for test in earlier.values() if test.is_current], Analysis.State.SUPERSEDED)
    rerun_by = submission.job.created_by if submission.job else sender
    _write(tests, findings, analysed, rerun_by)
    if tests:
        verb = "Analysed again" if earlier else "Analysed"
        said = f"{verb}, giving {len(tests)} result{pluralize(len(tests))}."
        only = tests[0] if len(tests) == 1 else None
        record_act(project, rerun_by, "submitted", said, about=submission.name, test=only)
        ask_for_review(project, rerun_by, tests)
    follow_points(describer.newly_placed_points)
    announce(project.pk, [*tests, *earlier.values()])
    notices = list(describer.notices.values())
    if retracted:
        notices.append(Notice("retracted", f"Retracted tests were left out: {len(retracted)}."))
    return notices


@transaction.atomic
def record_typed(test: Test, user: User, analysed: Analysed, finding: Finding) -> Test:
    """For readings from a form. `test` is described and placed, and may be new or corrected."""
    lock_project(test.project_id)
    said = "Recorded." if test.pk is None else "Corrected. The earlier result is kept."
    if test.pk is None:
        test.shape, test.created_by = finding.shape, user
        test.name = test.name or finding.name
        test.purpose = test.purpose or usual_purpose(test.project, user)
        test.organisation = organisation_of(user, test.project)
        test.by_contractor = is_contractor(test.project, user)
    else:
        test.refresh_from_db()
        set_state([test] if test.is_current else [], Analysis.State.SUPERSEDED)
    _write([test], [finding], analysed, user)
    record_act(test.project, user, "submitted", said, about=test.name, test=test)
    ask_for_review(test.project, user, [test])
    announce(test.project_id, [test])
    return test


def organisation_of(user: User | None, project: Project) -> Organisation | None:
    """Whose test it is: the project's owner's, if the sender belongs to it, or else their own."""
    if user is None:
        return None
    theirs = Organisation.objects.filter(memberships__user=user)
    return theirs.filter(pk=project.organisation_id).first() or theirs.first()


def _is_retracted(test: Test) -> bool:
    return test.analysis is not None and test.analysis.state == Analysis.State.RETRACTED


def _new_test(
    project: Project,
    sender: User | None,
    organisation: Organisation | None,
    submission: Submission,
    finding: Finding,
) -> Test:
    return Test(
        project=project,
        submission=submission,
        key=finding.key,
        shape=finding.shape,
        organisation=organisation,
        created_by=sender,
    )


def _describe(submission: Submission, tests: list[Test], findings: Sequence[Finding]) -> Describer:
    describer = Describer(submission.project, (finding.details for finding in findings))
    rig_name = submission.rig.name if submission.rig else ""
    purpose = usual_purpose(submission.project, submission.created_by)
    by_contractor = is_contractor(submission.project, submission.created_by)
    by_hand = set(Change.objects.filter(test__submission=submission).values_list("test", "action"))
    for test, finding in zip(tests, findings, strict=True):
        if test.pk is None:
            test.by_contractor = by_contractor
        if (test.pk, Change.Action.EDITED) not in by_hand:
            test.name = finding.name[:255]
            describer.describe(test, finding.details)
            test.instrument = test.instrument or rig_name
            test.purpose = test.purpose or purpose
        if (test.pk, Change.Action.MOVED) not in by_hand:
            describer.place(test, finding.details)
    describer.save_points(tests)
    return describer


def _write(
    tests: list[Test], findings: Sequence[Finding], analysed: Analysed, user: User | None
) -> None:
    for test in tests:
        test.method = analysed.spec.name
    Test.objects.bulk_create([test for test in tests if test.pk is None])
    pairs = list(zip(tests, findings, strict=True))
    for batch in in_batches(pairs):
        analyses = [_analysis(test, finding, analysed, user) for test, finding in batch]
        for analysis in Analysis.objects.bulk_create(analyses):
            analysis.test.analysis = analysis
    add_measurements([(test, finding.measurements) for test, finding in pairs], analysed.outcome)
    stated = ("stated_site", "stated_lane", "inherited")
    save_fields(tests, ("method", "analysis", *stated, *DESCRIPTION_FIELDS, *MOVE_FIELDS))


def _analysis(test: Test, finding: Finding, analysed: Analysed, user: User | None) -> Analysis:
    outcome = analysed.outcome
    return Analysis(
        test=test,
        method=analysed.spec.name,
        **analysed.provenance(),
        values=finding.values,
        bases={name: outcome.basis_of(name) for name in finding.values},
        notes={name: note for name, note in outcome.notes.items() if name in finding.values},
        warnings=[asdict(warning) for warning in finding.warnings],
        raw=finding.raw,
        created_by=user,
    )
