"""Files that are replaced as training goes on. Each starts with the SHA-256 of the rest.

A hash that was kept elsewhere could not be replaced in the same instant as its file.
"""

import hashlib
import os
from pathlib import Path
from typing import Any

SUFFIX = ".sealed"
DIGEST_BYTES = 32


def write_sealed(path: Path, content: bytes) -> None:
    draft = path.with_suffix(".part")
    with draft.open("wb") as stream:
        stream.writelines([hashlib.sha256(content).digest(), content])
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(path)


def read_sealed(path: Path) -> bytes | None:
    """None where there is none, or it has been altered."""
    try:
        with path.open("rb") as stream:
            seal, content = stream.read(DIGEST_BYTES), stream.read()
    except OSError:
        return None
    return content if hashlib.sha256(content).digest() == seal else None


def is_intact(stream: Any) -> bool:
    """Closes it."""
    with stream:
        seal = stream.read(DIGEST_BYTES)
        digest = hashlib.sha256()
        while block := stream.read(2**20):
            digest.update(block)
    return digest.digest() == seal
