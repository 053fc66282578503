from dataclasses import dataclass

from roadqa.projects.models import Project
from roadqa.results.artefacts import artefact_path
from roadqa.results.models import Analysis, Test
from workers.contract import InputFile
from workers.formats.pdf.document import Picture
from workers.formats.photos import thumbnail_jpeg
from workers.refusals import CannotRead

PHOTO_PX = 1000


@dataclass(frozen=True)
class Exhibit:
    """One result of a test, with the files that its analysis kept."""

    project: Project
    test: Test
    analysis: Analysis

    def file(self, name: str) -> bytes:
        """Empty if the analysis made none."""
        return self._stored(name).path.read_bytes() if name in self.analysis.artefacts else b""

    def photo(self, name: str, caption: str) -> list[Picture]:
        if name not in self.analysis.artefacts:
            return []
        return [Picture(thumbnail_jpeg(self._stored(name), PHOTO_PX), caption)]

    def _stored(self, name: str) -> InputFile:
        path = artefact_path(self.project.pk, self.analysis.artefacts[name])
        if not path.exists():
            raise CannotRead(
                "evidence_missing",
                f"The evidence of {self.test} is missing from the server. Analyse it again.",
            )
        return InputFile(path, name)
