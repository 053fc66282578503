"""What was done about a lot that failed."""

from roadqa.acceptance.models import Lot, NonConformance
from roadqa.acceptance.reports.pdf.exhibit import stored_photo
from roadqa.acceptance.reports.pdf.wording import day_of
from workers.formats.pdf.document import Block, Facts, Heading, Paragraph, Pictures, Table

COURSE = ("Date", "By", "Step", "Entry")


def blocks_of(lot: Lot) -> list[Block]:
    cases = lot.nonconformances.select_related("owner", "project").order_by("number")
    none: list[Block] = [
        Heading("Non-conformance"),
        Paragraph("None has been opened for this lot."),
    ]
    return [block for case in cases for block in _case(case)] or none


def standing_of(lot: Lot) -> str:
    cases = lot.nonconformances.order_by("number")
    return "; ".join(f"{case}: {case.get_disposition_display() or 'open'}" for case in cases)


def _case(case: NonConformance) -> list[Block]:
    facts = [
        ("Finding", case.finding),
        ("Opened on", day_of(case.opened_at)),
        ("Owner", str(case.owner or "Nobody")),
        ("Disposition", case.get_disposition_display() or "None yet. It is still open."),
    ]
    if not case.is_open:
        facts += [("Reasons", case.reasons), ("Closed on", day_of(case.closed_at))]
    rows = [
        (day_of(it.made_at), it.person, it.kind.capitalize(), it.summary) for it in case.course()
    ]
    photos = [
        stored_photo(case.project_id, photo.picture, str(photo))
        for photo in case.photos.exclude(picture="").select_related("upload")
    ]
    return [
        *(Heading(f"Non-conformance {case}"), Facts(facts, 1), Table(COURSE, rows, wide=(3,))),
        *([Pictures(photos, 2, 60)] if photos else []),
    ]
