"""Keeping model files. A file is whole and durable before its row exists."""

import json
from collections.abc import Collection
from typing import IO, Any

from django.db.models import Max, QuerySet

from roadqa.accounts.locking import lock_organisation
from roadqa.accounts.models import Organisation, User
from roadqa.jobs.models import Job
from roadqa.storage.files import Stored
from roadqa.training.announcing import announce_models
from roadqa.training.models import ModelVersion, Run, organisation_folder
from roadqa.training.models.version import ORGANISATIONS
from workers.learning.card import Card


def keep_model_file(organisation_id: int, stream: IO[bytes]) -> str:
    """Gives its hash."""
    return (organisation_folder(organisation_id) / "models").save_by_hash(stream)[0]


def add_version(
    job: Job, card: Card, sha256: str, origin: str, project_ids: Collection[int]
) -> ModelVersion:
    """Inside the job's commit."""
    organisation_id = job.project.organisation_id
    lock_organisation(organisation_id)
    own = ModelVersion.objects.filter(organisation=organisation_id, method=card.method)
    version, _ = own.get_or_create(
        sha256=sha256,
        defaults={
            "organisation_id": organisation_id,
            "method": card.method,
            "number": own.aggregate(last=Max("number", default=0))["last"] + 1,
            "origin": origin,
            # PostgreSQL's JSON cannot hold a NUL, which a card from elsewhere might.
            "card_json": json.loads(card.model_dump_json().replace("\\u0000", "\\ufffd")),
            "project_ids": sorted(project_ids),
            "created_by": job.created_by,
        },
    )
    announce_models(organisation_id, card.method)
    return version


def prune_folders() -> None:
    """Removes checkpoints that no run can use again, and what removed organisations left."""
    # An empty database has yet to be restored, and the files are not its own to remove.
    if not User.objects.exists():
        return
    unfinished = Run.objects.exclude(job__state=Job.State.SUCCEEDED)
    for folder in _remove_all_but(ORGANISATIONS, Organisation.objects.all()):
        _remove_all_but(folder / "runs", unfinished)


def _remove_all_but(parent: Stored, rows: QuerySet[Any]) -> list[Stored]:
    """Gives the folders that stay."""
    # Folders are listed first, so that one made meanwhile is never taken for an orphan.
    names = set(filter(str.isdecimal, parent.folders()))
    kept = names and names.intersection(map(str, rows.values_list("pk", flat=True)))
    for name in names - kept:
        (parent / name).discard_folder()
    return [parent / name for name in kept]
