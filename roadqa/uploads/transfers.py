"""Resumable transfers. Every step can be repeated, so a crash at any point loses nothing."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import IO

from django.db import transaction
from django.utils import timezone
from rest_framework.exceptions import APIException, NotFound

from roadqa.accounts.models import User
from roadqa.projects.models import Project
from roadqa.storage.store import PARTS, Entry
from roadqa.storage.stores import the_store
from roadqa.uploads.limits import TooLarge, check_room, check_size
from roadqa.uploads.models import Transfer, original_file
from roadqa.uploads.parts import part_of
from roadqa.uploads.quotas import check_quota
from roadqa.uploads.store import plain_name, record_upload

KEPT_FOR = timedelta(days=7)
# A part is made before its row is committed.
ORPHANED_AFTER = timedelta(hours=1)
GONE = "This transfer was cancelled or has expired. Send the file again."


class WrongOffset(APIException):
    status_code = 409
    default_code = "wrong_offset"


def start_transfer(project: Project, user: User, name: str, size: int) -> Transfer:
    transfer = Transfer(project=project, user=user, name=plain_name(name), size=size)
    with transaction.atomic():
        _admit(transfer)
        part_of(transfer).start()
    return transfer


@contextmanager
def room_for(project: Project, user: User, name: str, size: int) -> Iterator[None]:
    """For a file that comes in one request. It counts as a transfer while it is being stored."""
    transfer = Transfer(project=project, user=user, name=plain_name(name), size=size)
    with transaction.atomic():
        _admit(transfer)
    try:
        yield
    finally:
        transfer.delete()


def _admit(transfer: Transfer) -> None:
    check_size(transfer.name, transfer.size)
    check_room(transfer.name, transfer.size)
    check_quota(transfer.project.organisation_id, transfer.name, transfer.size)
    transfer.save()


def received_bytes(transfer: Transfer) -> int:
    """Also finishes a transfer whose bytes are all here, as after a crash while finishing."""
    with _locked(transfer):
        return _settle(transfer)


def append(transfer: Transfer, offset: int, stream: IO[bytes], length: int) -> int:
    """Returns the bytes received, all of which are then durable."""
    with _locked(transfer):
        received = _settle(transfer)
        if offset != received:
            raise WrongOffset(f"{received} bytes have arrived, not {offset}. Go on from there.")
        if received + length > transfer.size:
            raise TooLarge(
                f"{transfer.name} is longer than the {transfer.size} bytes announced. "
                "If it was still being written, send it again."
            )
        if length:
            check_room(transfer.name, length)
            if not part_of(transfer).append(stream):
                raise WrongOffset("Another request has brought this chunk. Ask for the offset.")
        return _settle(transfer)


def end_transfer(transfer: Transfer) -> None:
    """An upload that it has already become stays."""
    with _locked(transfer):
        part = part_of(transfer)
        transfer.delete()
        part.discard()


@contextmanager
def _locked(transfer: Transfer) -> Iterator[None]:
    with part_of(transfer).locked():
        _refresh(transfer)
        yield


def _refresh(transfer: Transfer) -> None:
    try:
        transfer.refresh_from_db()
    except Transfer.DoesNotExist:
        raise NotFound(GONE) from None


def _settle(transfer: Transfer) -> int:
    try:
        if not transfer.sha256 and (received := part_of(transfer).received()) < transfer.size:
            return received
        if transfer.upload_id is None:
            _finish(transfer)
    except FileNotFoundError:
        # Another web process may have finished it, and removed its pieces.
        _refresh(transfer)
        if transfer.upload_id is None:
            transfer.delete()
            raise NotFound(GONE) from None
    return transfer.size


def _finish(transfer: Transfer) -> None:
    part, row = part_of(transfer), Transfer.objects.filter(pk=transfer.pk)
    if not transfer.sha256:
        transfer.sha256 = part.sha256()
        row.update(sha256=transfer.sha256)
    original = original_file(transfer.project_id, transfer.sha256)
    try:
        part.become(original)
    except FileNotFoundError:
        if not original.exists():
            raise
    transfer.upload, _ = record_upload(
        transfer.project, transfer.name, transfer.sha256, transfer.size, transfer.user
    )
    row.update(upload=transfer.upload)
    part.discard()


def sweep_transfers() -> None:
    """Finishes what a crash cut short, and removes what nobody has added to for a week."""
    for transfer in Transfer.objects.filter(upload=None).exclude(sha256=""):
        with suppress(NotFound):
            received_bytes(transfer)
    parts, now = _parts(), timezone.now()
    unfinished = {
        pk.hex for pk in Transfer.objects.filter(upload=None).values_list("pk", flat=True)
    }
    kept = []
    for key, entries in parts.items():
        life = KEPT_FOR if key in unfinished else ORPHANED_AFTER
        if max(entry.modified_s for entry in entries) > (now - life).timestamp():
            kept.append(key)
        else:
            for entry in entries:
                the_store().delete(entry.name)
    for transfer in Transfer.objects.filter(created_at__lt=now - KEPT_FOR):
        if transfer.id.hex not in kept:
            transfer.delete()


def _parts() -> dict[str, list[Entry]]:
    """By their transfer's id."""
    parts = defaultdict(list)
    for entry in the_store().entries(PARTS):
        parts[entry.name.split("/")[1]].append(entry)
    return parts
