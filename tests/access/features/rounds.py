from django.core.files.uploadedfile import SimpleUploadedFile

from roadqa.interlab.access import enter
from roadqa.interlab.membership import found_consortium
from roadqa.interlab.rounds import files, links, planning, running, sending
from tests.access.rules import NOBODY
from tests.access.world import SECRET, for_routes
from tests.fixtures.jobs import run_waiting_jobs
from tests.interlab.rounds.steps import photo_with_exif, soon

LABORATORY = {"technician", "manager", "owner", "colleague"}
COORDINATOR = {"owner"}
REPORTS = "round-own-report round-report api-round-own-report api-round-own-pdf"
REPORTS += " api-round-report api-round-pdf"
RULES = [
    (LABORATORY, COORDINATOR, "rounds round api-rounds api-round api-round-open api-round-close"),
    (LABORATORY, COORDINATOR, "api-round-items api-round-item api-round-photos"),
    (LABORATORY, LABORATORY, "round-results round-withdraw round-own-report api-round-results"),
    (LABORATORY, LABORATORY, "api-round-tests api-round-photo api-round-sheet"),
    (LABORATORY, LABORATORY, "api-round-own-report api-round-own-pdf"),
    (COORDINATOR, COORDINATOR, "round-new round-edit round-delete round-item-new round-item"),
    (COORDINATOR, COORDINATOR, "round-item-remove round-homogeneity round-photos round-open"),
    (COORDINATOR, COORDINATOR, "round-close round-invite round-guest-link round-import"),
    (COORDINATOR, COORDINATOR, "round-report api-round-homogeneity api-round-files"),
    (COORDINATOR, COORDINATOR, "api-round-laboratories api-round-guest-link api-round-record"),
    (COORDINATOR, COORDINATOR, "api-round-exclusions api-round-report api-round-pdf"),
    # Only a key opens these, whoever is signed in.
    (NOBODY, NOBODY, "round-link api-round-link api-round-link-photo api-round-link-sheet"),
    (NOBODY, NOBODY, "api-round-link-report api-round-link-pdf"),
]


def add(project, people, send):
    owner = people["owner"]
    consortium = found_consortium(owner, project.organisation, f"{SECRET} rounds").consortium
    # The walk's project is a sample, and only a sample consortium works with one.
    consortium.sample_project = project
    consortium.save()
    seat = enter(owner, consortium.pk, "coordinator")
    (ended, _), (current, photo) = _opened(seat), _opened(seat)
    running.close_round(ended, owner)
    guest, _ = links.invite_guest(current, owner, SECRET)
    ids = {"consortium_id": consortium.pk, "item_id": photo.pk, "guest_id": guest.pk}
    every = " ".join(names for *_, names in RULES)
    special = for_routes(every, round_id=current.pk, **ids)
    return {}, special | for_routes(REPORTS, round_id=ended.pk, **ids)


def _opened(seat):
    round = running.draft_round(seat.consortium, {"name": SECRET, "deadline": soon()})
    item = planning.save_item(round, {"sample": SECRET, "quantity": "coverage_pct"})
    files.add_photos(seat, item, [SimpleUploadedFile("tray.jpg", photo_with_exif())])
    run_waiting_jobs()
    running.open_round(round, seat.user)
    ours = sending.participant_of(round, seat.organisation.pk)
    sending.send_results(ours, seat.user, [sending.Entry(item.pk, [80])], "typed")
    return round, round.items.get(photo_of=item)
