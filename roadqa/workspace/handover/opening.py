"""Reading an archive. Nothing in it is trusted: not a path, a size or a hash."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError

from roadqa.storage.files import Stored, sha256_of
from roadqa.storage.stores import the_store
from roadqa.uploads.hashes import record_hash
from roadqa.uploads.limits import NoRoom, check_room
from roadqa.workspace.handover import contents
from roadqa.workspace.handover.manifest import (
    FORMAT,
    MANIFEST_NAME,
    Manifest,
    file_path,
    table_path,
)
from workers.contract import InputFile, Progress
from workers.formats.zips import Zip, ZipLimits, open_zip
from workers.refusals import CannotRead

LARGEST_MANIFEST_BYTES = 128 * 1024**2
LONGEST_ROW_BYTES = 256 * 1024**2
# Real archives unpack to under 20 times their size.
ZIP_LIMITS = ZipLimits(500_000, 10_000_000, "Make it again.", expansion=100, harmless_mb=256)
NAMED_BY_HASH = ("uploads/", "artefacts/")
_DAMAGE = (
    *(RecursionError, ValueError, TypeError, LookupError, OverflowError, AttributeError),
    *(ValidationError, DataError, IntegrityError),
)


class Archive:
    def __init__(self, file: InputFile, zipped: Zip):
        self.name, self.opened = file.name, zipped.archive
        self._check_sizes(zipped)
        self.manifest = Manifest.model_validate_json(zipped.read(MANIFEST_NAME))
        self._check_version()
        for label, entry in self.manifest.tables.items():
            with self.opened.open(table_path(label)) as member:
                digest = hashlib.file_digest(member, "sha256")  # type: ignore[call-overload]
            self._check_hash(label, digest.hexdigest(), entry.sha256)

    def rows(self, table: contents.Table) -> Iterator[dict[str, Any]]:
        if entry := self.manifest.tables.get(table._meta.label):
            with self.opened.open(table_path(table._meta.label)) as member:
                for line in iter(partial(member.readline, LONGEST_ROW_BYTES), b""):
                    yield dict(zip(entry.columns, json.loads(line), strict=True))

    @property
    def originals_bytes(self) -> int:
        originals = file_path("uploads/")
        return sum(
            it.file_size for it in self.opened.infolist() if it.filename.startswith(originals)
        )

    def unpack_files(self, folder: Stored, progress: Progress) -> None:
        for done, (name, sha256) in enumerate(self.manifest.files.items()):
            progress(done / len(self.manifest.files))
            if name.startswith(NAMED_BY_HASH):
                self._check_hash(name, name.partition("/")[2], sha256)
            if name.partition("/")[0] not in contents.FOLDERS_LEFT_OUT:
                self._unpack(name, sha256, folder / name)

    def _unpack(self, name: str, sha256: str, file: Stored) -> None:
        with self.opened.open(file_path(name)) as member, the_store().draft_of(member) as path:
            self._check_hash(name, sha256_of(path), sha256)
            file.adopt(path)
        if not name.startswith(NAMED_BY_HASH):
            record_hash(file, sha256)

    def _check_hash(self, name: str, found: str, stated: str) -> None:
        if found != stated:
            message = f"{name} in {self.name} has changed since it was made. Ask for a new copy."
            raise CannotRead("archive_changed", message)

    def _check_sizes(self, zipped: Zip) -> None:
        if MANIFEST_NAME not in self.opened.namelist():
            message = f"{self.name} is no handover archive. Make one under Settings, Handover."
            raise CannotRead("not_an_archive", message)
        if zipped.size_of(MANIFEST_NAME) > LARGEST_MANIFEST_BYTES:
            message = f"{self.name} unpacks to far more than a real archive does. Make it again."
            raise CannotRead("too_large", message)
        try:
            check_room(self.name, zipped.unpacked_bytes)
        except NoRoom as error:
            raise CannotRead("disk_full", str(error)) from error

    def _check_version(self) -> None:
        known = {
            label: {field.attname for field in contents.columns_of(table)}
            for label, table in contents.all_tables().items()
        }
        tables = self.manifest.tables.items()
        fits = all(set(entry.columns) <= known.get(label, set()) for label, entry in tables)
        if self.manifest.format > FORMAT or not fits:
            message = f"{self.name} comes from a newer RoadQA. Upgrade this one, then import it."
            raise CannotRead("newer_archive", message)


@contextmanager
def open_archive(file: InputFile) -> Iterator[Archive]:
    message = f"{file.name} is damaged, or is no handover archive. Copy or make it again."
    damaged = CannotRead("damaged_archive", message)
    try:
        with open_zip(file, ZIP_LIMITS, damaged) as zipped:
            yield Archive(file, zipped)
    except _DAMAGE as error:
        raise damaged from error
