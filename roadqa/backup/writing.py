"""Taking a backup while the installation runs.

Files are copied first, so that the database is held to one instant only briefly. Then come that
instant's new and changed files, and its tables. A file that it names can still go before it is
copied, as when a project is removed. The instant is then taken anew.
"""

import hashlib
import shutil
import zipfile
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgpack
from django.conf import settings
from django.db import connection
from django.utils import timezone

from roadqa.backup.destination import keep_if_better
from roadqa.backup.manifest import HTTPS_FOLDER, MANIFEST_NAME, Manifest, Member
from roadqa.backup.named_files import is_unaltered, named_files, own_hash, recorded_hashes
from roadqa.backup.sources import Installation, stored_files
from roadqa.backup.verifying import file_faults
from roadqa.environment import SECRET_KEY_FILE
from roadqa.results.snapshots import one_instant
from roadqa.storage.store import BLOCK_BYTES, Entry, Store
from roadqa.storage.whole_files import whole_file
from workers.refusals import Refusal

MOST_INSTANTS = 20


def write_backup(path: Path, store: Store) -> Manifest:
    with whole_file(path) as part:
        with zipfile.ZipFile(part, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            writer = Writer(archive, path.parent, store)
            writer.require_room(sum(entry.size for entry in stored_files(store)))
            writer.copy_new_files()
            manifest = _write_an_instant(writer)
            archive.writestr(MANIFEST_NAME, manifest.model_dump_json(indent=1))
        keep_if_better(path, manifest.faults)
    return manifest


class Writer:
    def __init__(self, archive: zipfile.ZipFile, folder: Path, store: Store):
        self.archive, self.folder, self.store = archive, folder, store
        self.copies: dict[str, tuple[Entry, Member]] = {}
        self._times_copied: Counter[str] = Counter()
        # A backup must not fill the disk under the running installation.
        is_shared = folder.stat().st_dev == settings.DATA_DIR.stat().st_dev
        self._reserve_bytes = settings.DISK_RESERVE_BYTES if is_shared else 0

    def copy_new_files(self) -> set[str]:
        """Gives the names of all that are stored now."""
        present = set()
        for entry in stored_files(self.store):
            with suppress(FileNotFoundError):
                if not self._has(entry):
                    self._copy(entry)
                present.add(entry.name)
        return present

    def _has(self, entry: Entry) -> bool:
        if entry.name not in self.copies:
            return False
        copied, member = self.copies[entry.name]
        return copied == entry or member.sha256 == own_hash(entry.name)

    def _copy(self, entry: Entry) -> None:
        """Not compressed, since most are photos and recordings."""
        again = self._times_copied[entry.name]
        info = zipfile.ZipInfo(f"files{f'-{again + 1}' if again else ''}/{entry.name}")
        with self.store.open(entry.name) as stream:
            self._times_copied[entry.name] += 1
            blocks = iter(partial(stream.read, BLOCK_BYTES), b"")
            self.copies[entry.name] = entry, self.put(info, blocks)

    def put(self, where: str | zipfile.ZipInfo, blocks: Iterable[bytes]) -> Member:
        digest, size = hashlib.sha256(), 0
        with self.archive.open(where, "w", force_zip64=True) as member:
            for block in blocks:
                self.require_room(len(block))
                digest.update(block)
                size += member.write(block)
        path = where if isinstance(where, str) else where.filename
        return Member(path=path, size=size, sha256=digest.hexdigest())

    def require_room(self, size: int) -> None:
        if shutil.disk_usage(self.folder).free < size + self._reserve_bytes:
            raise Refusal(
                "disk_full",
                f"The disk that holds {self.folder} is too full for the backup, so none was "
                "written. Free some space, or give a file on another disk.",
            )


def _write_an_instant(writer: Writer) -> Manifest:
    lost: set[str] = set()
    for _ in range(MOST_INSTANTS):
        with one_instant(connection):
            source = Installation(connection, writer.store)
            present = writer.copy_new_files()
            named = {each.name for each in named_files(source.models, connection.alias)}
            missing = named - writer.copies.keys()
            # What two instants name and neither finds is lost, and waiting will not help.
            if missing <= lost:
                return _write_tables(writer, source, (present | named) - missing, missing)
            lost = missing
    raise Refusal("too_busy", "Files were removed faster than they could be copied. Try again.")


def _write_tables(
    writer: Writer, source: Installation, names: set[str], missing: set[str]
) -> Manifest:
    files = {name: writer.copies[name][1] for name in sorted(names)}
    recorded = recorded_hashes(source.models, connection.alias)
    altered = {name for name, it in files.items() if not is_unaltered(name, it.sha256, recorded)}
    return Manifest(
        made_at=timezone.now(),
        migrations=sorted(source.steps),
        tables=source.tables,
        rows={
            it.name: writer.put(f"tables/{it.name}.msgpack", map(msgpack.packb, source.batches(it)))
            for it in source.tables
        },
        files=files,
        keys={name: writer.put(f"keys/{name}", [content]) for name, content in _keys().items()},
        faults=list(file_faults(source.models, missing, altered)),
    )


def _keys() -> dict[str, bytes]:
    """The secret key is the one in use, also where it came from the environment."""
    paths = filter(Path.is_file, (settings.DATA_DIR / HTTPS_FOLDER).glob("*"))
    certificates = {f"{HTTPS_FOLDER}/{path.name}": path.read_bytes() for path in paths}
    return {SECRET_KEY_FILE: f"{settings.SECRET_KEY}\n".encode(), **certificates}
