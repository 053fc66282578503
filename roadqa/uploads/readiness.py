"""Whether the store can be used, asked before a site or a worker starts."""

import logging

from django.conf import settings

from roadqa.storage.faults import StorageUnavailable
from roadqa.storage.stores import the_store
from roadqa.uploads.models import Upload
from workers.refusals import Refusal

ORIGINALS_TRIED = 5

logger = logging.getLogger(__name__)


def require_store() -> None:
    """A bucket is made only for an empty installation, so a misspelt name hides no files."""
    store, latest = the_store(), list(Upload.objects.all()[:ORIGINALS_TRIED])
    try:
        store.prepare(create=bool(settings.STORAGE_URL) and not latest)
        is_found = not latest or any(upload.file.exists() for upload in latest)
    except StorageUnavailable as error:
        remedy = " Check STORAGE_URL, and that its server runs." if settings.STORAGE_URL else ""
        raise Refusal("no_storage", f"{str(error).rstrip('.')}.{remedy}") from error
    if not is_found:
        logger.error(
            "The latest files of this installation are not in %s. Is STORAGE_URL as it was? "
            "Changing it moves no files.",
            store,
        )
