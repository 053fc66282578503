"""What a restore copies from: a backup, or another installation."""

import hashlib
import io
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import IO, Any, Protocol, TypeVar

from django.core.exceptions import SuspiciousFileOperation
from django.db.backends.base.base import BaseDatabaseWrapper as Database

from roadqa.backup import reading
from roadqa.backup.reading import Batch, Table
from roadqa.backup.versions import UNFINISHED, Step, applied_steps
from roadqa.storage.store import Entry, Store, checked

Item = TypeVar("Item")
Result = TypeVar("Result")

# Hashing, syncing and waiting for a bucket all go on outside Python's lock.
THREADS = 4


class Source(Protocol):
    steps: set[Step]
    tables: list[Table]

    def batches(self, table: Table) -> Iterator[Batch]: ...

    def file_sizes(self) -> dict[str, int]: ...

    def open(self, name: str) -> IO[bytes]: ...


class Installation:
    """Make it inside `one_instant`."""

    def __init__(self, database: Database, store: Store):
        self.database, self.store = database, store
        self.steps = applied_steps(database) - {UNFINISHED}
        self.models = reading.models_at(self.steps)
        self.tables = reading.tables_of(self.models)
        for table in self.tables:
            table.last_id = reading.last_id(database, table)

    def batches(self, table: Table) -> Iterator[Batch]:
        return reading.batches_of(self.database, table)

    def file_sizes(self) -> dict[str, int]:
        return {entry.name: entry.size for entry in stored_files(self.store)}

    def open(self, name: str) -> IO[bytes]:
        return self.store.open(name)


def stored_files(store: Store) -> Iterator[Entry]:
    """Something that was put there by hand, under a name that RoadQA never gives, is none."""
    return (entry for entry in store.lasting() if is_safe_name(entry.name))


def is_safe_name(name: str) -> bool:
    try:
        return checked(name).isprintable()
    except SuspiciousFileOperation:
        return False


class Hashing(io.RawIOBase):
    """A stream that knows the hash of what has been read from it."""

    def __init__(self, stream: IO[bytes]):
        self._stream, self.digest = stream, hashlib.sha256()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._stream.read(len(buffer))
        self.digest.update(block)
        buffer[: len(block)] = block
        return len(block)


def side_by_side(
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[tuple[Item, Result]]:
    remaining = iter(items)
    with ThreadPoolExecutor(THREADS) as threads:
        while some := list(islice(remaining, 64 * THREADS)):
            yield from zip(some, threads.map(work, some), strict=True)
