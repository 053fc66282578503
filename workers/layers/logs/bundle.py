"""The tables and tracks among a survey's files, with any zip unpacked."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from workers.contract import InputFile
from workers.formats import road_limits
from workers.formats.logger_tables import LARGEST_BYTES, LoggerTable, logger_tables
from workers.formats.tracks.reading import is_track_format
from workers.layers.logs.roles import is_known
from workers.refusals import CannotRead

MOST_MEMBERS = 200
# Sensor data packs about 4 to 1, and a logger at rest 20 to 1.
MOST_EXPANSION, FREE_BYTES = 200, 10_000_000
READ_SUFFIXES = {".csv", ".tsv", ".txt", ".log", ".dat", ".gpx", ".nmea", ".nma"}
# The other sensors of a phone, which can be as large as those that are needed.
UNUSED = re.compile(
    r"magnet|compass|orientation|baromet|pressure|light|proximity|microphone|battery|bluetooth"
    r"|wifi|network|pedometer|brightness|annotation|device|headphone|watch",
    re.IGNORECASE,
)


@dataclass
class Bundle:
    name: str
    tables: list[LoggerTable] = field(default_factory=list)
    tracks: list[InputFile] = field(default_factory=list)

    def table_with(self, heading: str) -> LoggerTable | None:
        return next((table for table in self.tables if heading in table.headings), None)

    def add(self, file: InputFile) -> None:
        if is_track_format(file):
            self.tracks.append(file)
        else:
            self.tables += logger_tables(file, is_known)


@contextmanager
def opened(files: Sequence[InputFile], head_bytes: int | None = None) -> Iterator[Bundle]:
    """With `head_bytes`, only the start of each zipped file is unpacked."""
    bundle = Bundle(next((f for f in files if not is_track_format(f)), files[0]).name)
    with TemporaryDirectory(prefix="roadqa-log-") as folder:
        for index, file in enumerate(files):
            if not _is_archive(file):
                bundle.add(file)
                continue
            for member in _unpacked(file, Path(folder) / str(index), head_bytes):
                # An app writes a file for each sensor, even one that gave nothing.
                with suppress(CannotRead):
                    bundle.add(member)
        yield bundle


def _is_archive(file: InputFile) -> bool:
    """A workbook is a zip too."""
    with file.path.open("rb") as stream:
        if stream.read(4) != b"PK\3\4":
            return False
    try:
        with zipfile.ZipFile(file.path) as archive:
            return {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return file.suffix not in (".xlsx", ".xlsm", ".ods")


def _unpacked(file: InputFile, stem: Path, head_bytes: int | None) -> list[InputFile]:
    try:
        with zipfile.ZipFile(file.path) as archive:
            return [
                _unpack(archive, member, Path(f"{stem}-{index}"), head_bytes)
                for index, member in enumerate(_wanted(file, archive.infolist()))
            ]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise road_limits.damaged(file, "it cannot be unzipped, or has a password") from error


def _wanted(file: InputFile, members: list[zipfile.ZipInfo]) -> list[zipfile.ZipInfo]:
    wanted = [member for member in members if member.file_size and _is_read(member.filename)]
    size = sum(member.file_size for member in wanted)
    room = min(LARGEST_BYTES, FREE_BYTES + MOST_EXPANSION * file.path.stat().st_size)
    if len(members) > MOST_MEMBERS or size > room:
        raise CannotRead(
            "too_large",
            f"{file.name} is past the limits for a zip: {MOST_MEMBERS} files, 4 GB unpacked, and "
            f"{MOST_EXPANSION} times its own size. Export one recording, with only its motion "
            "sensors and location.",
        )
    return wanted


def _is_read(name: str) -> bool:
    path = PurePosixPath(name)
    is_hidden = path.name.startswith(".") or "__MACOSX" in path.parts
    return path.suffix.lower() in READ_SUFFIXES and not is_hidden and not UNUSED.match(path.stem)


def _unpack(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path, head_bytes: int | None
) -> InputFile:
    with archive.open(member) as source, path.open("wb") as target:
        if head_bytes:
            target.write(source.read(head_bytes) + source.readline(head_bytes))
        else:
            shutil.copyfileobj(source, target)
    return InputFile(path, PurePosixPath(member.filename).name)
