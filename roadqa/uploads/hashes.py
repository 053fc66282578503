"""The hashes of stored files that are not named by theirs, so that `roadqa verify` can check them.

Only for files that are written once. One that is replaced could be backed up beside its old hash.
"""

import io
from typing import IO

from roadqa.storage.files import Stored, sha256_of
from roadqa.storage.stores import the_store
from roadqa.uploads.models import FileHash


def save_with_hash(file: Stored, content: IO[bytes] | bytes) -> None:
    with the_store().draft_of(
        io.BytesIO(content) if isinstance(content, bytes) else content
    ) as path:
        sha256 = sha256_of(path)
        file.adopt(path)
    record_hash(file, sha256)


def record_hash(file: Stored, sha256: str) -> None:
    FileHash.objects.update_or_create({"sha256": sha256}, name=file.name)


def forget_hashes(folder: Stored) -> None:
    FileHash.objects.filter(name__startswith=f"{folder.name}/").delete()
