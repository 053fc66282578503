"""Removing folders of stored files once their rows have gone, even if the storage is down then."""

import logging
import time
from collections.abc import Iterable

from django.db import transaction

from roadqa.storage.faults import StorageUnavailable
from roadqa.storage.files import Stored
from roadqa.storage.stores import the_store
from roadqa.uploads.hashes import forget_hashes
from roadqa.uploads.models import Removal

# What is left after this waits for the next chore.
LONGEST_S = 5

logger = logging.getLogger(__name__)


def remove_folders(folders: Iterable[Stored]) -> None:
    """Once the transaction has succeeded. Their names must never be used again."""
    if Removal.objects.bulk_create(Removal(folder=folder.name) for folder in folders):
        transaction.on_commit(finish_removals)


def finish_removals() -> None:
    deadline = time.monotonic() + LONGEST_S
    done = []
    try:
        for removal in Removal.objects.order_by("pk")[:900]:
            the_store().delete_folder(removal.folder)
            forget_hashes(Stored(removal.folder))
            done.append(removal.pk)
            if time.monotonic() > deadline:
                break
    except StorageUnavailable as error:
        logger.warning("Files will be removed later: %s", error)
    Removal.objects.filter(pk__in=done).delete()
