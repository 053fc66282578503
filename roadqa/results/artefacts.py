"""Files that an analysis makes, such as the data of its plots. They are named by their hash."""

import hashlib
import io
import uuid
from pathlib import Path

from roadqa.uploads.models import stored_path
from roadqa.uploads.store import append_durably, start_part
from workers.contract import Outcome


def artefact_path(project_id: int, sha256: str) -> Path:
    return stored_path(project_id, "artefacts", sha256)


def keep_artefacts(project_id: int, outcome: Outcome, pictures: bool = False) -> dict[str, str]:
    """Pictures are for the command line. The browser draws its own."""
    return {
        name: keep_artefact(project_id, make())
        for name, make in outcome.artefacts.items()
        if pictures or not name.endswith(".png")
    }


def keep_artefact(project_id: int, content: bytes) -> str:
    sha256 = hashlib.sha256(content).hexdigest()
    path = artefact_path(project_id, sha256)
    part = path.with_name(f"{uuid.uuid4().hex}.part")
    start_part(part)
    append_durably(part, io.BytesIO(content))
    part.replace(path)
    return sha256
