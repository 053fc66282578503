"""The one way into a zip, which checks what it would become before anything is unpacked."""

import errno
import shutil
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from workers.contract import InputFile
from workers.formats import faults
from workers.refusals import CannotRead

SIGNATURE = b"PK\x03\x04"
MEGABYTE = 1_000_000
# The list of members takes about this much for each, and ten times more once it is in memory.
LISTING_BYTES = 150
SMALLEST_LISTING_BYTES = 2 * MEGABYTE
_ENCRYPTED = 1
_DAMAGE = (BadZipFile, zlib.error, struct.error, EOFError, NotImplementedError)
_WRONG_VALUES = (KeyError, ValueError, OverflowError)


@dataclass(frozen=True)
class ZipLimits:
    members: int
    unpacked_mb: int
    remedy: str
    # Sensor data packs about 4 to 1, a logger at rest 20 to 1, and padding 1,000 to 1.
    expansion: int = 200
    # Whatever unpacks to less than this is too small for its expansion to matter.
    harmless_mb: int = 10


@dataclass(frozen=True)
class Zip:
    """`members` are the wanted ones. None of them gives more bytes than it states."""

    archive: ZipFile
    members: list[ZipInfo]

    @property
    def unpacked_bytes(self) -> int:
        return sum(member.file_size for member in self.members)

    def size_of(self, name: str) -> int:
        return self.archive.getinfo(name).file_size

    def read(self, name: str, most_bytes: int | None = None) -> bytes:
        """`ZipFile.read` would inflate all that a member holds before it looked at its size."""
        with self.archive.open(name) as stream:
            return stream.read(most_bytes or self.size_of(name))

    def unpack(self, member: ZipInfo, path: Path, head_bytes: int | None = None) -> None:
        """With `head_bytes`, only the whole lines at its start."""
        with self.archive.open(member) as source, path.open("wb") as target:
            if head_bytes:
                target.write(source.read(head_bytes) + source.readline(head_bytes))
            else:
                shutil.copyfileobj(source, target)


@contextmanager
def open_zip(
    file: InputFile,
    limits: ZipLimits,
    damaged: CannotRead | None = None,
    is_wanted: Callable[[ZipInfo], bool] = lambda member: True,
) -> Iterator[Zip]:
    """Damage that shows later, or a member that is missing, raises `damaged` too."""
    damaged = damaged or faults.damaged(file, "it does not open as a zip")
    try:
        with file.path.open("rb") as stream, _listed(stream, limits.members) as archive:
            opened = Zip(archive, list(filter(is_wanted, archive.infolist())))
            _refuse_oversized(file, opened, limits)
            _refuse_locked(file, opened.members)
            yield opened
    except _LongListing:
        raise _past_limits(file, limits) from None
    except (*_DAMAGE, *_WRONG_VALUES) as error:
        raise damaged from error
    except OSError as error:
        # A wrong offset cannot be sought. Anything else, such as a full disk, is not the zip's.
        if error.errno != errno.EINVAL:
            raise
        raise damaged from error


def member_names(path: Path, most: int = 0) -> list[str] | None:
    with path.open("rb") as stream:
        return names_in(stream, most)


def names_in(stream: IO[bytes], most: int = 0) -> list[str] | None:
    """None if it is no zip, is damaged, or lists far more than `most`."""
    try:
        with _listed(stream, most) as archive:
            return archive.namelist()
    except (_LongListing, *_DAMAGE, *_WRONG_VALUES, OSError):
        return None


class _LongListing(Exception):
    pass


@dataclass
class _CappedReader:
    """`ZipFile` takes the whole list of members in one read, so that is where to stop it."""

    stream: IO[bytes]
    most_bytes: int | None

    def read(self, size: int = -1, /) -> bytes:
        if self.most_bytes and size > self.most_bytes:
            raise _LongListing
        return self.stream.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


def _listed(stream: IO[bytes], most_members: int) -> ZipFile:
    reader = _CappedReader(stream, max(SMALLEST_LISTING_BYTES, LISTING_BYTES * most_members))
    archive = ZipFile(reader)
    reader.most_bytes = None
    return archive


def _refuse_oversized(file: InputFile, opened: Zip, limits: ZipLimits) -> None:
    expanded = max(limits.harmless_mb * MEGABYTE, limits.expansion * file.path.stat().st_size)
    room = min(limits.unpacked_mb * MEGABYTE, expanded)
    if len(opened.members) > limits.members or opened.unpacked_bytes > room:
        raise _past_limits(file, limits)


def _refuse_locked(file: InputFile, members: list[ZipInfo]) -> None:
    """Only these two methods unpack a bounded amount at a time."""
    for member in members:
        if member.flag_bits & _ENCRYPTED or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise CannotRead(
                "locked_zip",
                f"{file.name} has a password or an unusual compression. Unzip it, then send the "
                "files in it or zip them again with the usual settings.",
            )


def _past_limits(file: InputFile, limits: ZipLimits) -> CannotRead:
    return CannotRead(
        "too_large",
        f"Unzipped, {file.name} is past the limits for a zip: {limits.members:,} files, "
        f"{limits.unpacked_mb:,} MB, and {limits.expansion} times its own size. {limits.remedy}",
    )
