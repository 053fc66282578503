"""What is refused before any byte is stored."""

from django.conf import settings
from rest_framework.exceptions import APIException

from roadqa.storage.stores import the_store


class TooLarge(APIException):
    status_code = 413
    default_code = "file_too_large"


class NoRoom(APIException):
    status_code = 507
    default_code = "disk_full"


def check_size(name: str, size: int) -> None:
    if size > settings.MAX_UPLOAD_BYTES:
        raise TooLarge(
            f"{name} is {size / 1024**3:.2f} GB, and a file may be at most "
            f"{settings.MAX_UPLOAD_BYTES / 1024**3:g} GB. Export it in shorter parts."
        )


def check_room(name: str, size: int) -> None:
    # On its way to a bucket, only one request's share of a file is on this disk at a time.
    needed = min(size, settings.MAX_REQUEST_BYTES) if settings.STORAGE_URL else size
    if needed + settings.DISK_RESERVE_BYTES > the_store().free_bytes():
        raise NoRoom(
            f"The server's disk has no room for {name}. Ask your administrator to free some "
            "space, then send the file again."
        )
