"""Keeping originals. A file is whole and durable before its row exists."""

import io
from pathlib import Path, PurePosixPath
from typing import IO, cast

from django.db import transaction
from django.db.models import ForeignObjectRel, Model

from roadqa.accounts.models import User
from roadqa.projects.models import Project
from roadqa.uploads.models import MAX_NAME_LENGTH, ORIGINALS, Transfer, Upload, project_folder


def store_upload(
    project: Project, name: str, source: Path | bytes, user: User | None
) -> tuple[Upload, bool]:
    """Copies `source`. The flag is False where the project already had the same content."""
    with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as stream:
        return store_stream(project, name, stream, user)


def store_stream(
    project: Project, name: str, stream: IO[bytes], user: User | None
) -> tuple[Upload, bool]:
    sha256, size = (project_folder(project.pk) / ORIGINALS).save_by_hash(stream)
    return record_upload(project, name, sha256, size, user)


def record_upload(
    project: Project, name: str, sha256: str, size: int, user: User | None
) -> tuple[Upload, bool]:
    """Of a file that is among the originals by now."""
    facts = {"name": plain_name(name), "size": size, "uploaded_by": user}
    return Upload.objects.get_or_create(project=project, sha256=sha256, defaults=facts)


def plain_name(name: str) -> str:
    """Without folders or control characters. A long name keeps its end, which tells its kind."""
    printable = "".join(letter if letter.isprintable() else " " for letter in name)
    return PurePosixPath(printable.replace("\\", "/")).name.strip()[-MAX_NAME_LENGTH:] or "unnamed"


@transaction.atomic
def remove_if_unused(upload: Upload) -> None:
    """For a file that only passed through a project. Whatever refers to it keeps it."""
    for link in Upload._meta.get_fields(include_hidden=True):
        if isinstance(link, ForeignObjectRel) and link.related_model is not Transfer:
            referring = cast(type[Model], link.related_model)._base_manager
            if referring.filter(**{link.field.name: upload}).exists():
                return
    transaction.on_commit(upload.file.discard)
    upload.delete()
