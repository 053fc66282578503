"""Drafting, discarding and asking for the issue of a report."""

import datetime as dt
from collections.abc import Sequence

from django.db import transaction

from roadqa.acceptance.models import Lot, Report, ReportItem
from roadqa.acceptance.reports.approval import obstacle_to
from roadqa.acceptance.reports.files import drop_files_later
from roadqa.acceptance.reports.subjects import named, study_of, subject_of
from roadqa.jobs.events import publish
from roadqa.jobs.queue import cancel, enqueue
from roadqa.projects.access import Access
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Role, Site
from roadqa.results.models import Test
from roadqa.results.records.facts import date_label
from roadqa.surveys.changes import today
from roadqa.surveys.stretches import FIRST_DATE
from workers.refusals import Refusal

DRAFT_JOB, ISSUE_JOB = "report-draft", "report-issue"
MOST_TESTS = 500
MOST_QUICK_TESTS = 20


@transaction.atomic
def draft_report(
    access: Access,
    kind: str,
    *,
    tests: Sequence[Test] = (),
    lot: Lot | None = None,
    site: Site | None = None,
    since: dt.date | None = None,
    until: dt.date | None = None,
    amends: Report | None = None,
    title: str = "",
    customer: str = "",
    remarks: str = "",
    reason: str = "",
) -> Report:
    """What another kind of report would be about is ignored."""
    access.require(Role.TECHNICIAN)
    lock_project(access.project.pk)
    report = Report(project=access.project, kind=kind, remarks=remarks, created_by=access.user)
    report.customer = customer or usual_customer(access)
    if amends:
        _amend(report, amends, reason)
    if kind == Report.Kind.TEST:
        usual_title = _of_tests(report, tests)
    elif kind == Report.Kind.LOT:
        usual_title = _of_lot(report, lot)
    else:
        usual_title = _of_period(report, site, since, until)
    report.title = title or usual_title[:200]
    report.save()
    if kind == Report.Kind.TEST:
        ReportItem.objects.bulk_create(ReportItem(report=report, test=it) for it in set(tests))
    return _queue(access, report, DRAFT_JOB)


def usual_customer(access: Access) -> str:
    latest = access.project.reports.values_list("customer", flat=True).first()
    return latest or access.project.organisation.name


@transaction.atomic
def draft_again(access: Access, report: Report, **words: str) -> Report:
    """From the project as it now stands. `words` may change the title, customer or remarks."""
    access.require(Role.TECHNICIAN)
    report = _idle_draft(report)
    for name in words.keys() & {"title", "customer", "remarks"}:
        setattr(report, name, words[name])
    drop_files_later(report)
    report.sha256, report.pictures = "", []
    return _queue(access, report, DRAFT_JOB)


@transaction.atomic
def issue_report(access: Access, report: Report, seen: str = "") -> Report:
    """`seen` is the hash of the draft that was read. The job gives the number."""
    access.require(Role.MANAGER)
    report = _idle_draft(report)
    if not report.sha256:
        raise Refusal("no_draft", "This draft has no PDF yet. Make it again, and read it first.")
    if seen and seen != report.sha256:
        raise Refusal("draft_changed", "The draft was made again. Read it before you issue it.")
    if obstacle := obstacle_to(report, subject_of(report)):
        raise obstacle
    return _queue(access, report, ISSUE_JOB)


@transaction.atomic
def discard_draft(access: Access, report: Report) -> None:
    access.require(Role.TECHNICIAN)
    report = _locked_draft(report)
    if report.job and report.is_busy:
        access.require(Role.MANAGER if report.job.kind == ISSUE_JOB else Role.TECHNICIAN)
        cancel(report.job)
    drop_files_later(report)
    report.delete()
    publish(access.project.pk, "reports")


def _locked_draft(report: Report) -> Report:
    lock_project(report.project_id)
    fresh = Report.objects.filter(pk=report.pk).first()
    if fresh is None:
        raise Refusal("discarded", "This draft has been discarded.")
    if fresh.is_issued:
        raise Refusal("issued", f"{fresh} is issued, and is never changed or deleted. Amend it.")
    return fresh


def _idle_draft(report: Report) -> Report:
    if (report := _locked_draft(report)).is_busy:
        raise Refusal("busy", "This report is still being made. Try again when it is ready.")
    return report


def _queue(access: Access, report: Report, kind: str) -> Report:
    queue = "quick" if report.items.count() <= MOST_QUICK_TESTS else "batch"
    label = f"{report.get_kind_display()}: {report.title}"
    report.job = enqueue(kind, access.project, {}, label=label, queue=queue, user=access.user)
    report.save()
    publish(access.project.pk, "reports")
    return report


def _amend(report: Report, old: Report, reason: str) -> None:
    if not old.is_issued or old.kind != report.kind:
        raise Refusal("not_amendable", "Only an issued report of the same kind can be amended.")
    if other := old.amended_by:
        raise Refusal("already_amended", f"{old} has been amended. Amend {other.reference}.")
    if not reason.strip():
        raise Refusal("no_reason", "Say what the amendment changes, and why.")
    report.amends, report.reason = old, reason.strip()


def _of_tests(report: Report, tests: Sequence[Test]) -> str:
    if not 0 < len(tests) <= MOST_TESTS:
        said = f"A test report takes 1 to {MOST_TESTS} tests, and {len(tests):,} were chosen."
        raise Refusal("test_count", said)
    reported = set(report.amends.items.values_list("test", flat=True)) if report.amends else set()
    if gone := [test for test in tests if not test.is_current and test.pk not in reported]:
        raise Refusal("retracted", f"Retracted or superseded: {named(gone)}. Leave them out.")
    return tests[0].name if len(tests) == 1 else f"{len(tests)} tests in {report.project}"


def _of_lot(report: Report, lot: Lot | None) -> str:
    if lot is None:
        raise Refusal("no_lot", "Choose the lot to report on.")
    report.lot = lot
    return f"{lot}: {lot.site}, {lot.chainage}"


def _of_period(
    report: Report, site: Site | None, since: dt.date | None, until: dt.date | None
) -> str:
    until = until or today(report.project)
    since = since or until.replace(day=1)
    if not FIRST_DATE <= since <= until <= today(report.project):
        said = "The period must end on or after its first day, and no later than today."
        raise Refusal("bad_period", f"{said} Check both dates and their years.")
    report.site, report.since, report.until = site, since, until
    if not study_of(report).works:
        said = f"{site or report.project} has no layers to report on. Set them up under Progress."
        raise Refusal("no_layers", said)
    return f"{site or report.project}, {date_label(since)} to {date_label(until)}"
