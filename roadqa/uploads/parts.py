"""Where a transfer's bytes lie until it is whole: one growing file, or pieces in a bucket."""

import fcntl
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, TYPE_CHECKING, cast

from roadqa.storage.files import Stored, sha256_in, sha256_of
from roadqa.storage.folder import FolderStore
from roadqa.storage.stores import the_store
from roadqa.storage.whole_files import make_folder, sync
from roadqa.uploads.limits import TooLarge
from roadqa.uploads.models import Transfer

if TYPE_CHECKING:
    from roadqa.storage.bucket import BucketStore

MOST_PIECES = 10_000


def part_of(transfer: Transfer) -> "GrowingFile | Pieces":
    """Both raise `FileNotFoundError` once their bytes have gone."""
    store = the_store()
    if isinstance(store, FolderStore):
        return GrowingFile(transfer)
    return Pieces(transfer, cast("BucketStore", store))


class GrowingFile:
    """Its length is how much has arrived."""

    def __init__(self, transfer: Transfer):
        self.path = transfer.part.local_path()

    def start(self) -> None:
        make_folder(self.path.parent)
        self.path.touch(mode=0o600)
        sync(self.path.parent)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Once the file has moved there is nothing to lock, and nothing left to append to."""
        with ExitStack() as held:
            with suppress(FileNotFoundError):
                fcntl.flock(held.enter_context(self.path.open("rb")), fcntl.LOCK_EX)
            yield

    def received(self) -> int:
        return self.path.stat().st_size

    def append(self, stream: IO[bytes]) -> bool:
        before = self.received()
        try:
            with self.path.open("ab") as file:
                shutil.copyfileobj(stream, file)
                file.flush()
                os.fsync(file.fileno())
        except OSError:
            # After a failed write or sync, there is no telling which of its bytes are safe.
            os.truncate(self.path, before)
            raise
        return True

    def sha256(self) -> str:
        return sha256_of(self.path)

    def become(self, original: Stored) -> None:
        original.adopt(self.path)

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)


class Pieces:
    """Any web process may take the next chunk. A piece counts once the row lists it."""

    def __init__(self, transfer: Transfer, store: "BucketStore"):
        self.transfer, self.store, self.folder = transfer, store, transfer.part

    def start(self) -> None:
        """Nothing is stored before the first chunk."""

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Pieces never change, and the row takes one for each offset, so no lock is needed."""
        yield

    def received(self) -> int:
        return sum(size for _, size in self.transfer.pieces)

    def append(self, stream: IO[bytes]) -> bool:
        """False if another request brought this chunk first."""
        before, name = self.transfer.pieces, uuid.uuid4().hex
        if len(before) >= MOST_PIECES:
            raise TooLarge(f"A file may come in {MOST_PIECES:,} chunks. Send it in chunks of 8 MB.")
        with self.store.draft_of(stream) as path:
            size = path.stat().st_size
            (self.folder / name).adopt(path)
        unchanged = Transfer.objects.filter(pk=self.transfer.pk, pieces=before)
        if not unchanged.update(pieces=[*before, [name, size]]):
            (self.folder / name).discard()
            return False
        self.transfer.pieces = [*before, [name, size]]
        return True

    def sha256(self) -> str:
        return sha256_in(self.store.chained([name for name, _ in self._pieces()]))

    def become(self, original: Stored) -> None:
        if self.received() != self.transfer.size:
            # The row was moved here from an installation that kept files in a folder.
            raise FileNotFoundError(self.folder.name)
        self.store.join(original.name, self._pieces())

    def discard(self) -> None:
        self.folder.discard_folder()

    def _pieces(self) -> list[tuple[str, int]]:
        return [((self.folder / name).name, size) for name, size in self.transfer.pieces]
