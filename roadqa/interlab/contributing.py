"""From a laboratory's choice, through a preview, into the pool."""

import uuid
from collections.abc import Collection
from datetime import timedelta
from typing import IO, Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from roadqa.coating.confirmed import ConfirmedResult
from roadqa.interlab.access import Seat
from roadqa.interlab.copying import poolable_results
from roadqa.interlab.models import Contribution
from roadqa.interlab.repeats import drop_repeats, ever_shared
from roadqa.interlab.showing import preview_of, rows_of
from roadqa.interlab.vocabulary import METHODS
from roadqa.interlab.withdrawing import withdraw_changed
from roadqa.jobs.models import Job
from roadqa.jobs.queue import enqueue
from roadqa.projects.models import Project, Role
from roadqa.results.models import Test
from roadqa.uploads.hashes import forget_hashes, save_with_hash
from roadqa.uploads.models import Upload
from roadqa.uploads.removals import remove_folders
from roadqa.uploads.store import plain_name, remove_if_unused
from workers.refusals import Refusal

PREPARE_JOB = "pool_preview"
ORIGINAL = "original"
# With two, whatever is not one laboratory's is the other's.
FEWEST_FOR_A_CODE = 3
MOST_CHOSEN = 900
# An older upload was sent for some other purpose.
IN_TRANSIT = timedelta(hours=1)
State = Contribution.State


def own_contributions(seat: Seat) -> QuerySet[Contribution]:
    """They name files and tests, so colleagues other than owners see only their own."""
    theirs = seat.member.contributions.select_related("job", "made_by")
    return theirs if seat.is_owner else theirs.filter(made_by=seat.user)


def state_of(contribution: Contribution) -> Contribution.State:
    has_stopped = not (contribution.job and contribution.job.is_active)
    is_lost = contribution.state == State.PREPARING and has_stopped
    return State.REFUSED if is_lost else State(contribution.state)


class Preview:
    """A contribution's records as others see them. It can be paged like a queryset."""

    def __init__(self, contribution: Contribution):
        self.member = contribution.member
        withdraw_changed(self.member.consortium)
        contribution.refresh_from_db(fields=["state", "record_count"])
        self.records = contribution.records.filter(withdrawn="").order_by("pk")

    def __len__(self) -> int:
        return self.records.count()

    def __getitem__(self, page: slice) -> list[dict[str, Any]]:
        return rows_of(preview_of(self.member.consortium, self.records[page]), self.member.pk)


def results_on_offer(seat: Seat) -> dict[str, ConfirmedResult]:
    withdraw_changed(seat.consortium)
    pooled = ever_shared(seat.member).filter(withdrawn="", contribution__origin="tests")
    shared = set(pooled.values_list("key", flat=True))
    projects = seat.projects(Role.MANAGER)
    trays = Test.objects.filter(project__in=projects, tray__isnull=False)
    counting = set(trays.counting().values_list("pk", flat=True))
    results = poolable_results(projects).items()
    return {key: it for key, it in results if key not in shared and it.test.pk in counting}


def can_use_code(seat: Seat) -> bool:
    return seat.consortium.members.count() >= FEWEST_FOR_A_CODE


def open_projects(seat: Seat) -> list[Project]:
    return [each for each in seat.projects(Role.MANAGER) if not each.archived_at]


def working_project(seat: Seat) -> Project:
    """Every job has a project. Nothing of the pool is written on a job or into its events."""
    if not (projects := open_projects(seat)):
        raise Refusal(
            "no_project",
            f"This needs a manager of one of {seat.organisation}'s projects. If it has none, or "
            "only archived ones, start one first.",
        )
    return projects[0]


@transaction.atomic
def preview_results(
    seat: Seat, keys: Collection[str], is_named: bool = False, with_images: bool = False
) -> Contribution:
    if not 0 < len(keys) <= MOST_CHOSEN:
        raise Refusal("bad_choice", f"Choose from 1 to {MOST_CHOSEN} results at a time.")
    if not results_on_offer(seat).keys() >= set(keys):
        raise Refusal("not_on_offer", "Some of these are shared already, or are not on offer.")
    fields = {"origin": Contribution.Origin.TESTS, "chosen": sorted(set(keys))}
    return _start(seat, is_named, with_images, **fields)


def preview_file(
    seat: Seat,
    name: str,
    stream: IO[bytes],
    is_named: bool = False,
    with_images: bool = False,
    procedure: str = "",
) -> Contribution:
    """Only the job opens the file. It is kept apart from every project, until it has been read."""
    working_project(seat)
    draft = Contribution(member=seat.member)
    save_with_hash(draft.folder / ORIGINAL, stream)
    fields = {"file_name": plain_name(name), "defaults": {"procedure": procedure}, "uid": draft.uid}
    try:
        return _start(seat, is_named, with_images, origin=Contribution.Origin.TABLE, **fields)
    except Refusal:
        draft.folder.discard_folder()
        forget_hashes(draft.folder)
        raise


def preview_sent(
    seat: Seat, file: Any = None, upload: int | None = None, **choices: Any
) -> Contribution:
    """A file too large for one request comes as an upload to one of the laboratory's projects.

    It does not stay there, since any viewer of that project could download it.
    """
    if file:
        return preview_file(seat, file.name, file, **choices)
    uploads = Upload.objects.filter(project__in=seat.projects(Role.MANAGER))
    if not (upload and (stored := uploads.filter(pk=upload).first())):
        raise Refusal("no_file", "Choose a file, or name an upload in a project that you manage.")
    with stored.file.open() as stream:
        contribution = preview_file(seat, stored.name, stream, **choices)
    if stored.uploaded_by == seat.user and stored.created_at > timezone.now() - IN_TRANSIT:
        remove_if_unused(stored)
    return contribution


@transaction.atomic
def _start(seat: Seat, is_named: bool, with_images: bool, **fields: object) -> Contribution:
    if not (is_named or can_use_code(seat)):
        raise Refusal(
            "code_hides_nothing",
            "Until three laboratories have joined, a code hides nothing. Wait for more, or share "
            "by name.",
        )
    contribution = seat.member.contributions.create(
        is_named=is_named, with_images=with_images, made_by=seat.user, **fields
    )
    contribution.job = enqueue(
        PREPARE_JOB,
        working_project(seat),
        {"id": contribution.pk},
        label="Preparing a preview",
        queue=Job.Queue.BATCH if with_images or contribution.file_name else Job.Queue.QUICK,
        user=seat.user,
    )
    contribution.save(update_fields=["job"])
    return contribution


def share(seat: Seat, contribution: Contribution) -> None:
    """Exactly what the preview showed, but for what has been retracted or shared meanwhile."""
    if not seat.projects(Role.MANAGER):
        raise PermissionDenied("Only a manager of one of the laboratory's projects can share.")
    withdraw_changed(seat.consortium)
    with transaction.atomic():
        seat.consortium.revise()
        contribution.refresh_from_db()
        if contribution.state != State.PREVIEW:
            raise Refusal("no_preview", "Only a finished preview can be shared, and only once.")
        contribution.records.exclude(withdrawn="").delete()
        drop_repeats(contribution)
        if not contribution.record_count:
            raise Refusal("nothing_new", "Nothing in this preview is left to share.")
        contribution.state, contribution.edition = State.SHARED, uuid.uuid4()
        contribution.save()


@transaction.atomic
def discard(contribution: Contribution) -> None:
    contribution.member.consortium.revise()
    contribution.refresh_from_db(fields=["state"])
    if contribution.state in Contribution.ONCE_SHARED:
        raise Refusal("was_shared", "This has been shared. Withdraw it instead.")
    remove_folders([contribution.folder])
    contribution.delete()


def described_offer(key: str, result: ConfirmedResult) -> dict[str, Any]:
    tray = result.test.tray
    steps = (tray.followed.label, tray.time, METHODS[result.method])
    return {
        "key": key,
        "name": result.test.name,
        "project": tray.project_id,
        "test": tray.pk,
        "materials": tray.materials,
        "protocol": " · ".join(filter(None, steps)),
        "basis": result.basis,
        "coverage_pct": result.values["coverage_pct"],
        "has_images": bool(result.files),
    }
