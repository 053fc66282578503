"""Resumable transfers. Every step can be repeated, so a crash at any point loses nothing."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import IO

from django.conf import settings
from django.utils import timezone
from rest_framework.exceptions import APIException, NotFound

from roadqa.accounts.models import User
from roadqa.projects.models import Project
from roadqa.uploads.limits import TooLarge, check_room, check_size
from roadqa.uploads.models import Transfer
from roadqa.uploads.store import append_durably, keep_part, plain_name, sha256_of, start_part

KEPT_FOR = timedelta(days=7)
GONE = "This transfer was cancelled or has expired. Send the file again."


class WrongOffset(APIException):
    status_code = 409
    default_code = "wrong_offset"


def start_transfer(project: Project, user: User, name: str, size: int) -> Transfer:
    transfer = Transfer(project=project, user=user, name=plain_name(name), size=size)
    check_size(transfer.name, size)
    check_room(transfer.name, size)
    start_part(transfer.part_path)
    transfer.save()
    return transfer


def received_bytes(transfer: Transfer) -> int:
    """Also finishes a transfer whose bytes are all here, as after a crash while finishing."""
    with _locked(transfer):
        return _settle(transfer)


def append(transfer: Transfer, offset: int, stream: IO[bytes], length: int) -> int:
    """Returns the bytes received, all of which are then on the disk."""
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
            append_durably(transfer.part_path, stream)
        return _settle(transfer)


def end_transfer(transfer: Transfer) -> None:
    """An upload that it has already become stays."""
    with _locked(transfer):
        part = transfer.part_path
        transfer.delete()
        part.unlink(missing_ok=True)


@contextmanager
def _locked(transfer: Transfer) -> Iterator[None]:
    """Once the part file has moved there is nothing to lock, and nothing left to append to."""
    with ExitStack() as held:
        with suppress(FileNotFoundError):
            fcntl.flock(held.enter_context(transfer.part_path.open("rb")), fcntl.LOCK_EX)
        try:
            transfer.refresh_from_db()
        except Transfer.DoesNotExist:
            raise NotFound(GONE) from None
        yield


def _settle(transfer: Transfer) -> int:
    if not transfer.sha256:
        if not transfer.part_path.exists():
            raise NotFound(GONE)
        if (received := transfer.part_path.stat().st_size) < transfer.size:
            return received
        transfer.sha256 = sha256_of(transfer.part_path)
        transfer.save(update_fields=["sha256"])
    if transfer.upload_id is None:
        transfer.upload, _ = keep_part(
            transfer.project, transfer.name, transfer.part_path, transfer.sha256, transfer.user
        )
        transfer.save(update_fields=["upload"])
    return transfer.size


def sweep_transfers() -> None:
    """Finishes what a crash cut short, and removes what nobody has added to for a week."""
    for transfer in Transfer.objects.filter(upload=None).exclude(sha256=""):
        received_bytes(transfer)
    for part in Path(settings.MEDIA_ROOT).glob("projects/*/parts/*"):
        with suppress(FileNotFoundError):
            if time.time() - part.stat().st_mtime > KEPT_FOR.total_seconds():
                part.unlink()
    for transfer in Transfer.objects.filter(created_at__lt=timezone.now() - KEPT_FOR):
        if not transfer.part_path.exists():
            transfer.delete()
