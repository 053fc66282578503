"""Copies of a bucket's files on this machine's disk, shared by its processes.

A job reads through hard links in a folder of its own, so nothing that another process removes from
the cache can take a file from under it.
"""

import fcntl
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from django.conf import settings

from roadqa.storage.whole_files import sync

# A request holds no links, so what it has just asked for stays for this long.
GRACE_S = 60
# Also how long a removed file's copy can outlast it on another machine.
LIFE_S = 24 * 3600
# Trimming reads the whole cache, so it waits until this share of the limit has been added.
TRIM_EVERY = 0.02


class Hold:
    """Its folder is locked for as long as its process lives."""

    def __init__(self, exits: ExitStack):
        self._exits = exits
        self._folder: Path | None = None

    def folder_in(self, parent: Path) -> Path:
        if self._folder is None:
            folder = parent / uuid.uuid4().hex
            folder.mkdir(parents=True)
            self._exits.enter_context(_locked(folder))
            self._exits.callback(shutil.rmtree, folder, ignore_errors=True)
            self._folder = folder
        return self._folder


_hold: ContextVar[Hold | None] = ContextVar("hold", default=None)


@contextmanager
def holding() -> Iterator[None]:
    """Every local path that is asked for inside stays good until the end."""
    with ExitStack() as exits:
        exits.callback(_hold.reset, _hold.set(Hold(exits)))
        yield


class Cache:
    def __init__(self, root: Path):
        self.copies, self.held = root / "copies", root / "held"
        self._added_bytes = 0

    def find(self, key: str) -> Path | None:
        try:
            os.utime(self.copies / key)
            return self._lent(self.copies / key, key)
        except FileNotFoundError:
            return None

    def add(self, key: str, whole: Path) -> Path:
        """Takes the file over. It is synced, or a power cut could leave a short copy."""
        sync(whole)
        size = whole.stat().st_size
        self.copies.mkdir(parents=True, exist_ok=True)
        lent = self._lent(whole, key)
        os.utime(whole)
        whole.replace(self.copies / key)
        self._added_bytes += size
        if self._added_bytes > TRIM_EVERY * settings.STORAGE_CACHE_BYTES:
            self.trim()
        return lent

    @contextmanager
    def own_folder(self) -> Iterator[Path]:
        """Removed afterwards, or by another process if this one is killed."""
        with ExitStack() as exits:
            yield Hold(exits).folder_in(self.held)

    def forget(self, key: str) -> None:
        (self.copies / key).unlink(missing_ok=True)

    def make_room(self, size: int) -> None:
        self.copies.mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(self.copies).free < size + settings.DISK_RESERVE_BYTES:
            self.trim(coming_bytes=size)

    def trim(self, coming_bytes: int = 0) -> None:
        """Longest unused first, until the cache is within its limit and the disk has room."""
        self._added_bytes = 0
        if not self.copies.exists():
            return
        self._release_abandoned()
        copies = sorted(_with_facts(self.copies), key=lambda copy: copy[1].st_mtime)
        excess = coming_bytes + max(
            sum(facts.st_size for _, facts in copies) - settings.STORAGE_CACHE_BYTES,
            settings.DISK_RESERVE_BYTES - shutil.disk_usage(self.copies).free,
        )
        for path, facts in copies:
            unused_s = time.time() - facts.st_mtime
            if facts.st_nlink == 1 and unused_s > (GRACE_S if excess > 0 else LIFE_S):
                path.unlink(missing_ok=True)
                excess -= facts.st_size

    def _lent(self, path: Path, key: str) -> Path:
        if (hold := _hold.get()) is None:
            return self.copies / key
        link = hold.folder_in(self.held) / key
        with suppress(FileExistsError):
            link.hardlink_to(path)
        return link

    def _release_abandoned(self) -> None:
        for folder, facts in _with_facts(self.held):
            # A new folder is not locked yet.
            if time.time() - facts.st_mtime > GRACE_S:
                with suppress(BlockingIOError, FileNotFoundError), _locked(folder):
                    shutil.rmtree(folder, ignore_errors=True)


def _with_facts(folder: Path) -> Iterator[tuple[Path, os.stat_result]]:
    for path in folder.glob("*"):
        with suppress(FileNotFoundError):
            yield path, path.stat()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
