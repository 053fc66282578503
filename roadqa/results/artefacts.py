"""Files that an analysis makes, such as the data of its plots. They are named by their hash."""

import hashlib

from roadqa.storage.files import Stored
from roadqa.uploads.models import stored_file
from workers.contract import Outcome


def artefact_file(project_id: int, sha256: str) -> Stored:
    return stored_file(project_id, "artefacts", sha256)


def keep_artefacts(project_id: int, outcome: Outcome, pictures: bool = False) -> dict[str, str]:
    """Pictures are for the command line. The browser draws its own."""
    return {
        name: keep_artefact(project_id, make())
        for name, make in outcome.artefacts.items()
        if pictures or not name.endswith(".png")
    }


def keep_artefact(project_id: int, content: bytes) -> str:
    sha256 = hashlib.sha256(content).hexdigest()
    artefact_file(project_id, sha256).write_bytes(content)
    return sha256
