"""Models to and from other installations."""

from typing import IO

from roadqa.jobs.models import Job
from roadqa.jobs.queue import enqueue
from roadqa.projects.access import Access
from roadqa.training.models import ModelVersion
from roadqa.training.registry import TRAINABLES, Trainable
from roadqa.training.rights import hidden_project_ids, require_model_manager
from roadqa.uploads.models import Upload
from workers.learning.model import MODEL_SUFFIX
from workers.refusals import CannotRead, Refusal


def start_import(access: Access, trainable: Trainable, upload: Upload) -> Job:
    """Only the job opens the file."""
    require_model_manager(access)
    return enqueue(
        "import_model",
        access.project,
        {"upload": upload.pk, "method": trainable.method},
        label=upload.name,
        queue=Job.Queue.BATCH,
        user=access.user,
    )


def exported_file(access: Access, version: ModelVersion) -> tuple[IO[bytes], str]:
    """Opened, with its name. Byte for byte, so that its hash stays the one on its results."""
    require_model_manager(access)
    if not hidden_project_ids(access).isdisjoint(version.project_ids):
        raise Refusal(
            "not_yours_to_export",
            "This model holds data from projects that you cannot see. Ask an owner of "
            f"{access.project.organisation} to export it.",
        )
    starter = TRAINABLES[version.method].learner.starter
    if version.number == 0 and starter:
        return starter.open("rb"), f"{version.method}-starter{MODEL_SUFFIX}"
    if not version.file.exists():
        raise CannotRead(
            "model_missing",
            "This model is missing from the server. Ask your administrator to restore it.",
        )
    return version.file.open(), version.file_name
