"""Small copies of photos. Workers make them, and they are all that a page shows of an original."""

from contextlib import suppress
from pkgutil import resolve_name

from roadqa.results.models import Submission
from roadqa.storage.files import Stored
from roadqa.uploads.hashes import save_with_hash
from roadqa.uploads.models import Upload, stored_file
from workers.contract import InputFile
from workers.refusals import Refusal


def thumbnail_file(upload: Upload) -> Stored:
    return stored_file(upload.project_id, "thumbnails", upload.sha256)


def keep_thumbnail(upload: Upload) -> None:
    """Only for workers."""
    if (file := thumbnail_file(upload)).exists():
        return
    make = resolve_name("workers.formats.photos:thumbnail_jpeg")
    save_with_hash(file, make(InputFile(upload.local_path, upload.name)))


def keep_thumbnails(submission: Submission) -> None:
    for file in submission.files.select_related("upload"):
        # The method itself says what is wrong with a photo.
        with suppress(Refusal):
            keep_thumbnail(file.upload)
