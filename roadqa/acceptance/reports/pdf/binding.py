"""What every report has round its body: letterhead, number, amendment and authorisation."""

import datetime as dt
import io
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

import pypdfium2
from django.utils import timezone

from roadqa.acceptance.models import Letterhead, Report
from roadqa.acceptance.reports.pdf.wording import SIMULATED, day_of
from roadqa.projects.models import Project
from workers.formats.pdf.document import Block, Document, Facts, Heading, Paragraph
from workers.formats.pdf.writing import pdf_of

PAGES_PICTURED, PICTURE_SCALE = 6, 1.6
LIMITS = (
    "The results relate only to the items, places and dates stated. This report may be reproduced "
    "only in full. Its page in RoadQA gives its SHA-256 hash, and says whether it has been amended."
)


@dataclass(frozen=True)
class Issue:
    reference: str
    authoriser: str
    at: dt.datetime


def bound(report: Report, head: Letterhead, body: list[Block], issue: Issue | None) -> bytes:
    """With no `issue`, it is a draft."""
    project = report.project
    named = f"{report.get_kind_display()} {issue.reference if issue else '(draft, not issued)'}"
    return pdf_of(
        Document(
            title=report.get_kind_display(),
            subtitle=report.title,
            issuer=head.issuer,
            logo=bytes(head.logo) or None,
            reference=f"{named} · {head.issuer}{' · Simulated data' * project.is_sample}",
            watermark="" if issue else "Draft",
            paper="us-letter" if project.units == Project.Units.US else "a4",
            blocks=[*_opening(report, head, issue), *body, *_closing(head, issue)],
        )
    )


def page_pictures(pdf: bytes) -> tuple[int, list[bytes]]:
    """How many pages it has, and the first few as PNG."""
    with closing(pypdfium2.PdfDocument(pdf)) as pages:
        return len(pages), [_png(page) for page in islice(pages, PAGES_PICTURED)]


def _png(page: pypdfium2.PdfPage) -> bytes:
    stream = io.BytesIO()
    page.render(scale=PICTURE_SCALE).to_pil().save(stream, "PNG", compress_level=1)
    return stream.getvalue()


def _opening(report: Report, head: Letterhead, issue: Issue | None) -> list[Block]:
    blocks: list[Block] = [Paragraph(SIMULATED, "warn")] if report.project.is_sample else []
    if old := report.amends:
        said = (
            f"This report amends and replaces {old.reference}, issued on {day_of(old.issued_at)}."
        )
        blocks.append(Paragraph(f"{said} The reason: {report.reason}", "warn"))
    is_of_tests = report.kind == Report.Kind.TEST
    facts = [
        ("Report number", issue.reference if issue else "None: this is a draft"),
        ("Issued on", day_of(issue.at) if issue else "Not issued"),
        ("Laboratory" if is_of_tests else "Issued by", f"{head.issuer}\n{head.address}".strip()),
        ("Customer", report.customer),
        ("Project", report.project.name),
        ("Authorised by", issue.authoriser if issue else "Nobody yet"),
    ]
    remarks = ("Deviations" if is_of_tests else "Remarks", report.remarks or "None stated.")
    return [*blocks, Facts(facts), Facts([remarks], 1)]


def _closing(head: Letterhead, issue: Issue | None) -> list[Block]:
    said = "This draft has not been authorised, and must not be relied on."
    if issue:
        clock = f"{timezone.localtime(issue.at):%H:%M %Z}"
        said = (
            f"Authorised for {head.issuer} by {issue.authoriser}, on {day_of(issue.at)} at {clock}."
        )
    return [
        Heading("Authorisation", 2),
        Paragraph(said),
        Paragraph(f"{LIMITS} End of report.", "muted"),
    ]
