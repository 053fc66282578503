"""A stored folder that a long job writes in, so that another machine can go on from it."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from roadqa.storage.cache import Cache
from roadqa.storage.files import Stored
from roadqa.storage.folder import FolderStore
from roadqa.storage.stores import the_store


@contextmanager
def mirrored(folder: Stored) -> Iterator[tuple[Path, Callable[[], None]]]:
    """Gives a local folder with its files, and a function that stores those changed since."""
    store = the_store()
    if isinstance(store, FolderStore):
        yield store.local_path(folder.name), lambda: None
        return
    with Cache(store.root).own_folder() as local:
        for name in folder.sizes():
            (local / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open() as source, (local / name).open("wb") as target:
                shutil.copyfileobj(source, target)
        stored = _versions(local)

        def push() -> None:
            for name, version in _versions(local).items() - stored.items():
                with (local / name).open("rb") as stream:
                    store.save((folder / name).name, stream)
                stored[name] = version

        yield local, push


def _versions(folder: Path) -> dict[str, tuple[int, int]]:
    versions = {}
    for path in folder.rglob("*"):
        if path.is_file() and path.suffix != ".part":
            with suppress(FileNotFoundError):
                facts = path.stat()
                versions[path.relative_to(folder).as_posix()] = (facts.st_ino, facts.st_mtime_ns)
    return versions
