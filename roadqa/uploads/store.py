"""Keeping originals. A file is whole and on the disk before its row exists."""

import hashlib
import io
import os
import shutil
import uuid
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from django.db import transaction
from django.db.models import ForeignObjectRel, Model

from roadqa.accounts.models import User
from roadqa.projects.models import Project
from roadqa.uploads.models import MAX_NAME_LENGTH, Transfer, Upload, original_path, project_folder


def store_upload(
    project: Project, name: str, source: Path | bytes, user: User | None
) -> tuple[Upload, bool]:
    """Copies `source`. The flag is False where the project already had the same content."""
    with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as stream:
        return store_stream(project, name, stream, user)


def store_stream(
    project: Project, name: str, stream: IO[bytes], user: User | None
) -> tuple[Upload, bool]:
    part = project_folder(project.pk) / "parts" / uuid.uuid4().hex
    start_part(part)
    try:
        append_durably(part, stream)
        return keep_part(project, name, part, sha256_of(part), user)
    finally:
        part.unlink(missing_ok=True)


def keep_part(
    project: Project, name: str, part: Path, sha256: str, user: User | None
) -> tuple[Upload, bool]:
    """Moves a whole part file among the originals. It may be repeated after a crash."""
    original = original_path(project.pk, sha256)
    if part.exists():
        original.parent.mkdir(exist_ok=True)
        part.replace(original)
        _sync_folder(original.parent)
    facts = {"name": plain_name(name), "size": original.stat().st_size, "uploaded_by": user}
    return Upload.objects.get_or_create(project=project, sha256=sha256, defaults=facts)


def start_part(part: Path) -> None:
    part.parent.mkdir(parents=True, exist_ok=True)
    part.touch(mode=0o600)
    _sync_folder(part.parent)


def append_durably(part: Path, stream: IO[bytes]) -> None:
    with part.open("ab") as file:
        shutil.copyfileobj(stream, file)
        file.flush()
        os.fsync(file.fileno())


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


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
    transaction.on_commit(partial(upload.local_path.unlink, missing_ok=True))
    upload.delete()


def remove_project_files(project_id: int) -> None:
    shutil.rmtree(project_folder(project_id), ignore_errors=True)


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
