"""Reading an archive of pooled records, with their images, from another RoadQA.

Members are only ever read under names made from checked ids, so no path in an archive is trusted.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from pydantic import ValidationError
from pydantic_core import from_json

from workers.coating.pooling.entries import MOST_RECORDS, Conventions, Entry, Findings
from workers.coating.pooling.packing import ABOUT, EXCHANGED, FORMAT, RECORDS, member_name
from workers.contract import InputFile, Progress
from workers.formats.faults import too_large
from workers.formats.text import count_lines
from workers.formats.zips import Zip, ZipLimits, member_names, open_zip
from workers.refusals import CannotRead

ZIP_LIMITS = ZipLimits(100_000, 4000, "Export it in parts.")
MOST_IMAGE_BYTES, LONGEST_LINE = 32 * 1024**2, 8192


def is_archive(file: InputFile) -> bool:
    names = member_names(file.path, ZIP_LIMITS.members)
    return file.suffix == ".zip" if names is None else ABOUT in names


def read_archive(
    file: InputFile, conventions: Conventions, tick: Progress, allows_simulated: bool = False
) -> Findings:
    findings = Findings()
    with _opened(file) as opened:
        _check_about(file, opened, allows_simulated)
        with opened.archive.open(RECORDS) as lines:
            if count_lines(lines) > MOST_RECORDS:
                raise too_large(file, f"{MOST_RECORDS:,} records")
            lines.seek(0)
            for number, line in enumerate(iter(lambda: lines.readline(LONGEST_LINE), b""), 1):
                if len(line) == LONGEST_LINE:
                    raise too_large(file, "8 kB in one record")
                tick(number / (number + 50_000))
                if line.strip():
                    _add(findings, number, line, conventions)
    return findings


@contextmanager
def archived_images(file: InputFile) -> Iterator[Callable[[str], dict[str, bytes]]]:
    """Gives a function from a record's id to its images as they were sent, if it has any."""
    with _opened(file) as opened:
        sizes = {member.filename: member.file_size for member in opened.members}

        def images_of(record_id: str) -> dict[str, bytes]:
            found = {
                name: it for name in EXCHANGED if (it := member_name(record_id, name)) in sizes
            }
            if any(sizes[member] > MOST_IMAGE_BYTES for member in found.values()):
                raise too_large(file, "32 MB in one image")
            return {name: opened.read(it) for name, it in found.items()}

        yield images_of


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


def _check_about(file: InputFile, opened: Zip, allows_simulated: bool) -> None:
    about = from_json(opened.read(ABOUT, LONGEST_LINE))
    if not isinstance(about, dict) or about.get("format") != FORMAT:
        raise CannotRead("newer_archive", f"{file.name} is from a newer RoadQA. Update this one.")
    if about.get("simulated") and not allows_simulated:
        message = f"{file.name} holds a sample's generated data, which cannot join real results."
        raise CannotRead("sample_archive", message)


def _opened(file: InputFile) -> AbstractContextManager[Zip]:
    message = f"{file.name} is damaged, or is no archive of pooled records. Export it again."
    return open_zip(file, ZIP_LIMITS, CannotRead("bad_archive", message))
