"""Reading an archive of pooled records, with their images, from another RoadQA.

Members are only ever read under names made from checked ids, so no path in an archive is trusted.
"""

import json
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from workers.coating.pooling.entries import MOST_RECORDS, Conventions, Entry, Findings
from workers.coating.pooling.packing import ABOUT, EXCHANGED, FORMAT, RECORDS, member_name
from workers.contract import InputFile, Progress
from workers.formats.workbooks import too_large
from workers.refusals import CannotRead

MOST_UNPACKED_BYTES, MOST_IMAGE_BYTES, LONGEST_LINE = 4 * 1024**3, 32 * 1024**2, 8192


def is_archive(file: InputFile) -> bool:
    try:
        with zipfile.ZipFile(file.path) as archive:
            return ABOUT in archive.namelist()
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return file.suffix == ".zip"


def read_archive(
    file: InputFile, conventions: Conventions, tick: Progress, allows_simulated: bool = False
) -> Findings:
    findings = Findings()
    with _opened(file) as archive:
        _check_about(file, archive, allows_simulated)
        with archive.open(RECORDS) as lines:
            for number, line in enumerate(iter(lambda: lines.readline(LONGEST_LINE), b""), 1):
                if number > MOST_RECORDS or len(line) == LONGEST_LINE:
                    raise too_large(file, f"{MOST_RECORDS:,} records, or 8 kB in one")
                tick(number / (number + 50_000))
                if line.strip():
                    _add(findings, number, line, conventions)
    return findings


@contextmanager
def archived_images(file: InputFile) -> Iterator[Callable[[str], dict[str, bytes]]]:
    """Gives a function from a record's id to its images as they were sent, if it has any."""
    with _opened(file) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist()}

        def images_of(record_id: str) -> dict[str, bytes]:
            found = {
                name: it for name in EXCHANGED if (it := member_name(record_id, name)) in sizes
            }
            if any(sizes[member] > MOST_IMAGE_BYTES for member in found.values()):
                raise too_large(file, "32 MB in one image")
            return {name: _read(archive, it, MOST_IMAGE_BYTES) for name, it in found.items()}

        yield images_of


def _read(archive: zipfile.ZipFile, name: str, most_bytes: int) -> bytes:
    with archive.open(name) as stream:
        return stream.read(most_bytes)


def _add(findings: Findings, number: int, line: bytes, conventions: Conventions) -> None:
    try:
        entry = Entry.model_validate_json(line)
    except ValidationError as error:
        fault = error.errors()[0]
        findings.add_fault(
            number, f"{' '.join(map(str, fault['loc']))}: {fault['msg']}.".lstrip(": ")
        )
        return
    grades = conventions.grades.get(entry.scale)
    if not entry.record or grades is None:
        findings.add_fault(number, "It has no id, or a scale that this RoadQA does not know.")
    elif entry.coverage_pct is None if entry.grade is None else entry.grade not in grades.values():
        findings.add_fault(number, "It has no result on its scale.")
    else:
        findings.entries[entry.record] = entry


def _check_about(file: InputFile, archive: zipfile.ZipFile, allows_simulated: bool) -> None:
    about = json.loads(_read(archive, ABOUT, LONGEST_LINE))
    if not isinstance(about, dict) or about.get("format") != FORMAT:
        raise CannotRead("newer_archive", f"{file.name} is from a newer RoadQA. Update this one.")
    if about.get("simulated") and not allows_simulated:
        message = f"{file.name} holds a sample's generated data, which cannot join real results."
        raise CannotRead("sample_archive", message)


@contextmanager
def _opened(file: InputFile) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(file.path) as archive:
            members = archive.infolist()
            if sum(member.file_size for member in members) > MOST_UNPACKED_BYTES:
                raise too_large(file, "4 GB of content")
            # Only these two unpack a bounded amount at a time.
            if {it.compress_type for it in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                raise zipfile.BadZipFile
            yield archive
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, RuntimeError, EOFError) as error:
        message = f"{file.name} is damaged, or is no archive of pooled records. Export it again."
        raise CannotRead("bad_archive", message) from error
