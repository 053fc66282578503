"""Photos and returned sheets, kept as they came until a job has read them."""

from collections.abc import Sequence
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from roadqa.accounts.models import User
from roadqa.interlab.access import Seat
from roadqa.interlab.models import Round, RoundFile, RoundItem
from roadqa.interlab.rounds.planning import MOST_ITEMS
from roadqa.interlab.rounds.roster import participant_for
from roadqa.interlab.rounds.running import changing
from roadqa.interlab.rounds.sending import enrolled, require_none_of_its_own
from roadqa.jobs.queue import enqueue
from roadqa.uploads.store import plain_name
from workers.refusals import Refusal

MOST_SHEET_BYTES = 2 * 1024**2


def add_photos(seat: Seat, item: RoundItem, photos: Sequence[UploadedFile]) -> list[RoundFile]:
    if item.is_photo or not 0 < len(photos) <= MOST_ITEMS:
        raise Refusal("no_photos", f"Choose a sample, and 1 to {MOST_ITEMS} photos of it.")
    with changing(item.round, Round.State.DRAFT):
        return [_keep(seat, item.round, photo, item=item) for photo in photos]


def import_sheet(seat: Seat, round: Round, line_id: str, sheet: UploadedFile) -> RoundFile:
    if (sheet.size or 0) > MOST_SHEET_BYTES:
        message = f"{sheet.name} is over 2 MB. Send the round's own sheet, filled in."
        raise Refusal("too_large", message)
    with changing(round, Round.State.OPEN):
        participant = enrolled(participant_for(round, line_id))
        require_none_of_its_own(participant)
        return _keep(seat, round, sheet, participant=participant)


def _keep(seat: Seat, round: Round, upload: UploadedFile, **purpose: Any) -> RoundFile:
    """The job is one of a project's, whose people see it. It carries only an id."""
    if not (project := seat.organisation.projects.order_by("is_sample", "pk").first()):
        message = f"Files are read under a project, and {seat.organisation} has none. Create one."
        raise Refusal("no_project", message)
    name = plain_name(upload.name or "")
    file = round.files.create(name=name, content=upload.read(), sent_by=seat.user, **purpose)
    label = "File for a proficiency round"
    file.job = enqueue("round_file", project, {"file": file.pk}, label=label, user=seat.user)
    file.save(update_fields=["job"])
    return file


def files_sent_by(round: Round, user: User) -> list[RoundFile]:
    """Photos while it is a draft, and then sheets."""
    theirs = round.files.filter(sent_by=user, participant__isnull=round.is_draft)
    return list(theirs.select_related("job").defer("content")[:MOST_ITEMS])


def photo_response(round: Round, item_id: int) -> HttpResponse:
    cleaned = round.files.filter(is_done=True, participant=None)
    content = get_object_or_404(cleaned, item=item_id).content
    headers = {"Cache-Control": "private, max-age=600"}
    return HttpResponse(bytes(content), content_type="image/jpeg", headers=headers)
