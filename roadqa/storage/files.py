"""A stored file or folder, by its name in this installation's store."""

import hashlib
import io
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from roadqa.storage.faults import StorageUnavailable
from roadqa.storage.stores import the_store

logger = logging.getLogger(__name__)


@dataclass(frozen=True, order=True)
class Stored:
    """Making one touches nothing, so it is free in a loop or a transaction."""

    name: str

    def __truediv__(self, part: str) -> "Stored":
        return Stored(f"{self.name}/{part}")

    def exists(self) -> bool:
        return self.size() is not None

    def size(self) -> int | None:
        return the_store().size(self.name)

    def open(self) -> IO[bytes]:
        return the_store().open(self.name)

    def read_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def local_path(self) -> Path:
        """For readers that need a real file. From a bucket, it is fetched into the cache."""
        return the_store().local_path(self.name)

    def save(self, stream: IO[bytes]) -> None:
        """Whole and durable when it returns. If it fails, the file is as it was."""
        with the_store().draft_of(stream) as path:
            self.adopt(path)

    def write_bytes(self, content: bytes) -> None:
        self.save(io.BytesIO(content))

    def adopt(self, draft: Path) -> None:
        the_store().adopt(self.name, draft)

    def save_by_hash(self, stream: IO[bytes]) -> tuple[str, int]:
        """Into this folder. Gives the hash, which is the file's name there, and the size."""
        with the_store().draft_of(stream) as path:
            sha256, size = sha256_of(path), path.stat().st_size
            (self / sha256).adopt(path)
        return sha256, size

    def sizes(self) -> dict[str, int]:
        """Of every file under this folder, by its name from here on."""
        entries = the_store().entries(self.name)
        return {entry.name.removeprefix(f"{self.name}/"): entry.size for entry in entries}

    def folders(self) -> list[str]:
        return the_store().folders(self.name)

    def discard(self) -> None:
        """Of a file whose row has gone. That is done by now, so an outage is not passed on."""
        try:
            the_store().delete(self.name)
        except StorageUnavailable as error:
            logger.warning("%s could not be removed: %s", self.name, error)

    def discard_folder(self) -> None:
        try:
            the_store().delete_folder(self.name)
        except StorageUnavailable as error:
            logger.warning("%s could not be removed: %s", self.name, error)


def sha256_of(path: Path) -> str:
    return sha256_in(path.open("rb"))


def sha256_in(stream: Any) -> str:
    """Closes it."""
    with stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
