"""What a folder and a bucket both do. A file has the same name in both."""

import re
import shutil
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from django.core.exceptions import SuspiciousFileOperation

BLOCK_BYTES = 1024**2
DRAFTS, PARTS = "drafts", "parts"
DRAFT_LIFE_S = 24 * 3600
PASSING = re.compile(rf"({DRAFTS}|{PARTS})/.*|.*\.part", re.DOTALL)


class Entry(NamedTuple):
    name: str
    size: int
    modified_s: float


class Store(ABC):
    """A file is there whole or not at all. `str()` says where the store is, without secrets."""

    # On this machine's disk: the files themselves, or the cache of a bucket.
    root: Path

    @abstractmethod
    def open(self, name: str) -> IO[bytes]:
        """A seekable stream, or `FileNotFoundError`."""

    @abstractmethod
    def size(self, name: str) -> int | None:
        """None if there is no such file."""

    @abstractmethod
    def save(self, name: str, stream: IO[bytes]) -> None:
        """Replaces any file of that name, and is durable when it returns."""

    @abstractmethod
    def adopt(self, name: str, path: Path) -> None:
        """As `save`, for a file under `root` that is not needed any more."""

    @abstractmethod
    def local_path(self, name: str) -> Path:
        """Only to be read. For a missing file, nothing lies there."""

    @abstractmethod
    def entries(self, folder: str = "") -> Iterator[Entry]:
        """Every file under `folder`, at any depth and in no set order."""

    @abstractmethod
    def folders(self, folder: str) -> list[str]:
        """The last parts of the names of the folders directly in it."""

    @abstractmethod
    def delete(self, name: str) -> None:
        """A missing file is no error."""

    @abstractmethod
    def delete_folder(self, folder: str) -> None: ...

    @abstractmethod
    def prepare(self, *, create: bool = False) -> None:
        """Raises `StorageUnavailable`, with the cause, unless files can be kept here."""

    def lasting(self) -> Iterator[Entry]:
        """What a backup holds: everything but files that are still arriving."""
        return (entry for entry in self.entries() if not PASSING.fullmatch(entry.name))

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """An empty file to fill and `adopt`. Whatever is left of it is removed."""
        path = self.root / DRAFTS / uuid.uuid4().hex
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    @contextmanager
    def draft_of(self, stream: IO[bytes]) -> Iterator[Path]:
        with self.draft() as path:
            with path.open("wb") as file:
                shutil.copyfileobj(stream, file, BLOCK_BYTES)
            yield path

    def free_bytes(self) -> int:
        """On this machine's disk."""
        return shutil.disk_usage(next(filter(Path.exists, (self.root, *self.root.parents)))).free

    def tidy(self) -> None:
        """Removes the drafts that killed processes left."""
        for path in self.root.glob(f"{DRAFTS}/*"):
            with suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > DRAFT_LIFE_S:
                    path.unlink()


def checked(name: str) -> str:
    """A name may have come from an archive or a backup, and must never lead out of the store."""
    if "\0" in name or "\\" in name or {"", ".", ".."}.intersection(name.split("/")):
        raise SuspiciousFileOperation(f"{name!r} is no name of a stored file")
    return name
