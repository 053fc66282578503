"""Files that appear whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from roadqa.storage.folder import sync


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Gives a file to write, which only its owner can read, and then puts that at `path`."""
    descriptor, name = tempfile.mkstemp(".part", f"{path.name[:50]}.", path.parent)
    os.close(descriptor)
    part = Path(name)
    try:
        yield part
        sync(part)
        part.replace(path)
        sync(path.parent)
    finally:
        part.unlink(missing_ok=True)
