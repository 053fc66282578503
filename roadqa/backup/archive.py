"""Opening a backup, and checking all of it before anything is restored."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import msgpack

from roadqa.backup import reading
from roadqa.backup.manifest import (
    FORMAT,
    HTTPS_FOLDER,
    MANIFEST_NAME,
    Manifest,
    Member,
    Versioned,
)
from roadqa.backup.reading import Batch, Table
from roadqa.backup.sources import is_safe_name, side_by_side
from roadqa.backup.versions import unknown_steps
from roadqa.environment import SECRET_KEY_FILE
from roadqa.storage.files import sha256_in
from workers.refusals import CannotRead

# Some 10,000,000 files.
LARGEST_MANIFEST_BYTES = 4 * 1024**3
KEY_NAME = re.compile(rf"{re.escape(SECRET_KEY_FILE)}|{HTTPS_FOLDER}/[^/]+")
# Each is what zipfile raises for some changed byte. Pydantic's errors are ValueErrors.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError)


@contextmanager
def open_backup(path: Path) -> Iterator["Archive"]:
    with path.open("rb") as file:
        yield Archive(file, path)


class Archive:
    def __init__(self, file: IO[bytes], path: Path):
        self.path = path
        try:
            self._zip = zipfile.ZipFile(file)
            self.manifest = self._read_manifest()
        except DAMAGE as error:
            raise self._damaged("is not a RoadQA backup, or is damaged or cut short") from error
        self.steps, self.tables = set(self.manifest.migrations), self.manifest.tables
        self._check_names()

    def batches(self, table: Table) -> Iterator[Batch]:
        with self._zip.open(self.manifest.rows[table.name].path) as stream:
            yield from msgpack.Unpacker(stream, use_list=False, max_buffer_size=0)

    def file_sizes(self) -> dict[str, int]:
        return {name: member.size for name, member in self.manifest.files.items()}

    def open(self, name: str) -> IO[bytes]:
        return self._zip.open(self.manifest.files[name].path)

    def key_files(self) -> dict[str, bytes]:
        return {name: self._zip.read(member.path) for name, member in self.manifest.keys.items()}

    def check(self) -> None:
        """Reads every byte."""
        expected = reading.tables_of(reading.models_at(self.steps))
        if _shapes(self.tables) != _shapes(expected):
            raise self._damaged("holds other tables than its version of RoadQA has")
        groups = (self.manifest.keys, self.manifest.rows, self.manifest.files)
        members = (member for group in groups for member in group.values())
        for member, is_whole in side_by_side(self.is_whole, members):
            if not is_whole:
                raise self._damaged(f"is damaged: {member.path} does not match its hash")

    def is_whole(self, member: Member) -> bool:
        try:
            is_same_size = self._zip.getinfo(member.path).file_size == member.size
            return is_same_size and sha256_in(self._zip.open(member.path)) == member.sha256
        except DAMAGE:
            return False

    def _read_manifest(self) -> Manifest:
        if self._zip.getinfo(MANIFEST_NAME).file_size > LARGEST_MANIFEST_BYTES:
            raise ValueError("The manifest is too large")
        text = self._zip.read(MANIFEST_NAME)
        made_by = Versioned.model_validate_json(text)
        if made_by.format > FORMAT or unknown_steps(set(made_by.migrations)):
            raise CannotRead(
                "backup_newer",
                f"{self.path} was made by a newer RoadQA. Nothing was changed. Install that "
                "version or a later one, and restore it with that.",
            )
        return Manifest.model_validate_json(text)

    def _check_names(self) -> None:
        manifest = self.manifest
        for name in (*manifest.files, *manifest.keys):
            if not is_safe_name(name) or (name in manifest.keys and not KEY_NAME.fullmatch(name)):
                raise self._damaged(f"names a file outside the installation, {name!r}")
        if manifest.rows.keys() != {table.name for table in self.tables}:
            raise self._damaged("lacks the rows of a table")
        if SECRET_KEY_FILE not in manifest.keys:
            raise self._damaged("lacks the secret key")

    def _damaged(self, cause: str) -> CannotRead:
        return CannotRead(
            "backup_damaged",
            f"{self.path} {cause}. Nothing was changed. Copy it again from where it is kept, or "
            "use another backup.",
        )


def _shapes(tables: list[Table]) -> dict[str, dict[str, str]]:
    return {table.name: table.columns for table in tables}
