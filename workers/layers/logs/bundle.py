"""The tables and tracks among a survey's files, with any zip unpacked."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZipInfo

from workers.contract import InputFile
from workers.formats import zips
from workers.formats.logger_tables import LoggerTable, logger_tables
from workers.formats.tracks.reading import is_track_format
from workers.formats.workbooks import lists_a_workbook
from workers.layers.logs.roles import is_known
from workers.refusals import CannotRead

ZIP_LIMITS = zips.ZipLimits(
    200, 4000, "Export one recording, with only its motion sensors and location."
)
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
    if file.head(4) != zips.SIGNATURE:
        return False
    if (names := zips.member_names(file.path)) is None:
        return file.suffix not in (".xlsx", ".xlsm", ".ods")
    return not lists_a_workbook(names)


def _unpacked(file: InputFile, stem: Path, head_bytes: int | None) -> list[InputFile]:
    unpacked = []
    with zips.open_zip(file, ZIP_LIMITS, is_wanted=_is_read) as opened:
        for index, member in enumerate(opened.members):
            opened.unpack(member, path := Path(f"{stem}-{index}"), head_bytes)
            unpacked.append(InputFile(path, PurePosixPath(member.filename).name))
    return unpacked


def _is_read(member: ZipInfo) -> bool:
    path = PurePosixPath(member.filename)
    is_hidden = path.name.startswith(".") or "__MACOSX" in path.parts
    is_table = path.suffix.lower() in READ_SUFFIXES and member.file_size > 0
    return is_table and not is_hidden and not UNUSED.match(path.stem)
