"""Keeping model files. A file is whole and on the disk before its row exists."""

import json
import shutil
import uuid
from collections.abc import Collection
from pathlib import Path
from typing import IO

from django.db.models import Max

from roadqa.accounts.models import Organisation
from roadqa.jobs.models import Job
from roadqa.training.announcing import announce_models
from roadqa.training.models import ModelVersion, Run, organisation_folder
from roadqa.training.rights import lock_models
from roadqa.uploads.store import append_durably, sha256_of, start_part
from workers.learning.card import Card


def keep_model_file(organisation_id: int, stream: IO[bytes]) -> str:
    """Gives its hash."""
    part = organisation_folder(organisation_id) / "models" / f"{uuid.uuid4().hex}.part"
    start_part(part)
    try:
        append_durably(part, stream)
        sha256 = sha256_of(part)
        part.replace(part.with_name(sha256))
    finally:
        part.unlink(missing_ok=True)
    return sha256


def add_version(
    job: Job, card: Card, sha256: str, origin: str, project_ids: Collection[int]
) -> ModelVersion:
    """Inside the job's commit."""
    organisation_id = job.project.organisation_id
    lock_models(organisation_id)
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
    store = organisation_folder(0).parent
    # Folders are listed first, so that one made meanwhile is never taken for an orphan.
    organisations, runs = list(store.glob("*")), list(store.glob("*/runs/*"))
    _remove_all_but(organisations, Organisation.objects.values_list("pk", flat=True))
    unfinished = Run.objects.exclude(job__state=Job.State.SUCCEEDED)
    _remove_all_but(runs, unfinished.values_list("pk", flat=True))


def _remove_all_but(folders: list[Path], ids: Collection[int]) -> None:
    kept = set(ids)
    for folder in folders:
        if folder.name.isdecimal() and int(folder.name) not in kept:
            shutil.rmtree(folder, ignore_errors=True)
