"""Files in a folder on this machine."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from roadqa.storage.faults import StorageUnavailable
from roadqa.storage.store import Entry, Store, checked
from roadqa.storage.whole_files import make_folder, sync


class FolderStore(Store):
    def __init__(self, root: Path):
        self.root = root

    def __str__(self) -> str:
        return str(self.root)

    def open(self, name: str) -> IO[bytes]:
        return self.local_path(name).open("rb")

    def size(self, name: str) -> int | None:
        try:
            return self.local_path(name).stat().st_size
        except FileNotFoundError:
            return None

    def save(self, name: str, stream: IO[bytes]) -> None:
        with self.draft_of(stream) as path:
            self.adopt(name, path)

    def adopt(self, name: str, path: Path) -> None:
        target = self.local_path(name)
        sync(path)
        make_folder(target.parent)
        path.replace(target)
        sync(target.parent)

    def local_path(self, name: str) -> Path:
        return self.root / checked(name)

    def entries(self, folder: str = "") -> Iterator[Entry]:
        for parent, _, names in os.walk(self.local_path(folder) if folder else self.root):
            within = Path(parent).relative_to(self.root)
            for name in names:
                with suppress(FileNotFoundError):
                    facts = Path(parent, name).stat()
                    yield Entry((within / name).as_posix(), facts.st_size, facts.st_mtime)

    def folders(self, folder: str) -> list[str]:
        return [path.name for path in self.local_path(folder).glob("*/")]

    def delete(self, name: str) -> None:
        self.local_path(name).unlink(missing_ok=True)

    def delete_folder(self, folder: str) -> None:
        shutil.rmtree(self.local_path(folder), ignore_errors=True)

    def prepare(self, *, create: bool = False) -> None:
        """A full disk passes, since what is on it can still be read."""
        if create:
            make_folder(self.root)
        if self.root.exists() and not os.access(self.root, os.W_OK):
            raise StorageUnavailable(f"RoadQA may not write to {self.root}.")
