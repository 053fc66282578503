"""Small copies of photos. Workers make them, and they are all that a page shows of an original."""

import io
import uuid
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

from roadqa.results.models import Submission
from roadqa.uploads.models import Upload, stored_path
from roadqa.uploads.store import append_durably, start_part
from workers.contract import InputFile
from workers.refusals import Refusal


def thumbnail_path(upload: Upload) -> Path:
    return stored_path(upload.project_id, "thumbnails", upload.sha256)


def keep_thumbnail(upload: Upload) -> None:
    """Only for workers."""
    if (path := thumbnail_path(upload)).exists():
        return
    make = resolve_name("workers.formats.photos:thumbnail_jpeg")
    jpeg = make(InputFile(upload.local_path, upload.name))
    part = path.with_name(f"{uuid.uuid4().hex}.part")
    start_part(part)
    append_durably(part, io.BytesIO(jpeg))
    part.replace(path)


def keep_thumbnails(submission: Submission) -> None:
    for file in submission.files.select_related("upload"):
        # The method itself says what is wrong with a photo.
        with suppress(Refusal):
            keep_thumbnail(file.upload)
