"""The stored files that a report shows as evidence."""

from dataclasses import dataclass
from pathlib import Path

from roadqa.projects.models import Project
from roadqa.results.artefacts import artefact_file
from roadqa.results.models import Analysis, Test
from workers.contract import InputFile
from workers.formats.pdf.document import Picture
from workers.formats.photos import thumbnail_jpeg
from workers.refusals import CannotRead

PHOTO_PX = 1000


@dataclass(frozen=True)
class Exhibit:
    """One result of a test."""

    project: Project
    test: Test
    analysis: Analysis

    def file(self, name: str) -> bytes:
        """Empty if the analysis made none."""
        sha256 = self.analysis.artefacts.get(name)
        return _stored(self.project.pk, sha256, self.test.name).read_bytes() if sha256 else b""

    def photo(self, name: str, caption: str) -> list[Picture]:
        sha256 = self.analysis.artefacts.get(name)
        return [stored_photo(self.project.pk, sha256, self.test.name, caption)] if sha256 else []


def stored_photo(project_id: int, sha256: str, name: str, caption: str = "") -> Picture:
    file = InputFile(_stored(project_id, sha256, name), name)
    return Picture(thumbnail_jpeg(file, PHOTO_PX), caption or name)


def _stored(project_id: int, sha256: str, name: str) -> Path:
    if not (path := artefact_file(project_id, sha256).local_path()).exists():
        said = f"The evidence of {name} is missing from the server. Analyse or send it again."
        raise CannotRead("evidence_missing", said)
    return path
