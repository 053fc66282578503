"""The jobs that make a draft's PDF, and issue a report."""

from dataclasses import dataclass

from django.db import IntegrityError, transaction
from django.db.models import Max
from django.utils import timezone

from roadqa.acceptance.models import Letterhead, Report, ReportItem, ReportNumber
from roadqa.acceptance.reports.approval import obstacle_to
from roadqa.acceptance.reports.files import drop_files_later
from roadqa.acceptance.reports.pdf import of_lot, of_progress, of_tests
from roadqa.acceptance.reports.pdf.binding import Issue, bound, page_pictures
from roadqa.acceptance.reports.subjects import subject_of
from roadqa.accounts.models import Organisation, User
from roadqa.jobs.context import JobContext
from roadqa.jobs.events import publish
from roadqa.projects.access import Access
from roadqa.results.artefacts import artefact_file, keep_artefact
from roadqa.results.history.acts import record_act
from workers.refusals import Refusal

BODIES = {"test": of_tests.blocks_of, "lot": of_lot.blocks_of, "progress": of_progress.blocks_of}


@dataclass(frozen=True)
class Printed:
    sha256: str
    page_count: int
    pictures: list[str]


def make_draft(context: JobContext) -> None:
    report = _report_of(context)
    # Before the pages are written, so that a change meanwhile marks the draft as outdated.
    subject = subject_of(report)
    with timezone.override(report.project.time_zone):
        body = BODIES[report.kind](report, context.progress)
        pdf = bound(report, Letterhead.of(report.project.organisation), body, None)
    printed = _kept(report, pdf)
    with context.commit():
        _report_of(context).items.all().delete()
        for item in subject.items:
            item.report = report
        ReportItem.objects.bulk_create(subject.items)
        report.fingerprint, report.decision = subject.fingerprint, subject.decision
        _store(report, printed)


def issue(context: JobContext) -> None:
    """The number is printed before it is taken. If another report takes it, this prints again."""
    report, user = _report_of(context), context.job.created_by
    if user is None or not user.is_active or not Access(user, report.project).can_manage:
        raise Refusal("not_a_manager", "Whoever asked for this is no longer a manager.")
    _require_issuable(report)
    organisation = report.project.organisation
    with timezone.override(report.project.time_zone):
        body, head = BODIES[report.kind](report, context.progress), Letterhead.of(organisation)
        while True:
            number = _next_number(organisation)
            stamp = Issue(f"{head.prefix}-{number:04d}", str(user), timezone.now())
            printed = _kept(report, bound(report, head, body, stamp))
            try:
                with context.commit():
                    _take(number, _report_of(context))
                    _freeze(report, user, stamp, printed)
                return
            except _NumberTaken:
                artefact_file(report.project_id, printed.sha256).discard()


class _NumberTaken(Exception):
    pass


def _report_of(context: JobContext) -> Report:
    report = Report.objects.filter(job=context.job, reference="").first()
    if report is None:
        raise Refusal("draft_gone", "The draft has been discarded, or made again since.")
    return report


def _require_issuable(report: Report) -> None:
    if obstacle := obstacle_to(report, subject_of(report)):
        raise obstacle


def _kept(report: Report, pdf: bytes) -> Printed:
    count, pictures = page_pictures(pdf)
    sha256, *hashes = (keep_artefact(report.project_id, it) for it in (pdf, *pictures))
    return Printed(sha256, count, hashes)


def _next_number(organisation: Organisation) -> int:
    register = ReportNumber.objects.filter(organisation=organisation)
    return (register.aggregate(last=Max("number"))["last"] or 0) + 1


def _take(number: int, report: Report) -> None:
    _require_issuable(report)
    try:
        with transaction.atomic():
            organisation = report.project.organisation
            ReportNumber.objects.create(organisation=organisation, number=number, report=report)
    except IntegrityError as error:
        raise _NumberTaken from error


def _freeze(report: Report, user: User, stamp: Issue, printed: Printed) -> None:
    report.reference, report.issued_at = stamp.reference, stamp.at
    report.authorised_by = stamp.authoriser
    _store(report, printed)
    said = f"{report} was issued: {report.title}. Its SHA-256 is {report.sha256}."
    about = report.lot.name if report.lot else str(report)
    record_act(report.project, user, "report issued", said, about=about)
    if old := report.amends:
        said = f"{old} was amended by {report.reference}: {report.reason}"
        record_act(report.project, user, "report amended", said, about=str(old))


def _store(report: Report, printed: Printed) -> None:
    drop_files_later(report)
    report.sha256, report.page_count = printed.sha256, printed.page_count
    report.pictures = printed.pictures
    report.save()
    publish(report.project_id, "reports")
