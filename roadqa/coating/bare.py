"""Photos of bare aggregate, and how one finds its way into each of that aggregate's trays."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePath
from typing import Any

from django.db import transaction

from roadqa.accounts.models import User
from roadqa.coating.models import BarePhoto, Tray
from roadqa.coating.models.tray import name_key, trays_with_photos_of
from roadqa.jobs.events import publish
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project
from roadqa.results.models import Analysis, Submission
from roadqa.results.submitting import resubmit
from roadqa.uploads.models import Upload
from workers.coating.learning.spec import BARE_ROLE, MASK_ROLE, frame_roles
from workers.contract import InputFile
from workers.formats.photo_names import PHOTO_SUFFIXES
from workers.refusals import Refusal

SETTING = "bare_photo"
# The start of its hash makes the name lead back to the upload, whatever has been replaced since.
NAMED = re.compile(r".* \(bare, ([0-9a-f]{12})\)")


@transaction.atomic
def keep_bare_photo(
    project: Project, user: User, aggregate: str, source: str, upload: Upload, name: str
) -> BarePhoto:
    """It replaces any that the aggregate had, and that aggregate's trays are read again."""
    if not aggregate.strip():
        raise Refusal("no_aggregate", "Name the aggregate that the photo shows.")
    if not name.lower().endswith(tuple(PHOTO_SUFFIXES)):
        raise Refusal("not_a_photo", f"{name} is no photo. Choose a JPEG, PNG or HEIC file.")
    lock_project(project.pk)
    said = {"aggregate": aggregate, "source": source, "upload": upload, "name": name}
    photo, _ = project.bare_photos.update_or_create(
        key=name_key(aggregate, source), defaults={**said, "made_by": user}
    )
    _read_again(photo, user)
    return photo


@transaction.atomic
def remove_bare_photo(photo: BarePhoto, user: User) -> None:
    lock_project(photo.project_id)
    photo.delete()
    _read_again(photo, user)


def read_again(trays: Iterable[Tray], user: User) -> None:
    for tray in trays:
        if tray.test.submission and tray.test.is_current:
            resubmit(tray.test.submission, user)


def settings_for(submission: Submission) -> dict[str, Any]:
    tray = Tray.objects.filter(test__submission=submission).first()
    tray = tray or next(iter(trays_with_photos_of(submission)), None)
    photos = submission.project.bare_photos.filter(key=tray.aggregate_key if tray else "")
    photo = photos.select_related("upload").first()
    return {SETTING: f"{photo.name} (bare, {photo.upload.sha256[:12]})"} if photo else {}


def files_for(submission: Submission, settings: Mapping[str, Any]) -> list[InputFile]:
    upload = _upload_named(submission, settings)
    return [InputFile(upload.local_path, settings[SETTING])] if upload else []


def originals_by_role(submission: Submission, settings: Mapping[str, Any]) -> dict[str, str]:
    """`settings` holds those that were inferred too."""
    hashes = [
        (n.casefold(), it) for n, it in submission.files.values_list("name", "upload__sha256")
    ]
    named = {BARE_ROLE: settings.get(SETTING), MASK_ROLE: settings.get("mask")}
    others = {PurePath(name).name.casefold(): role for role, name in named.items() if name}
    frames = [sha256 for name, sha256 in hashes if name not in others]
    roles = dict(zip(frame_roles(len(frames)), frames, strict=True))
    roles |= {others[name]: sha256 for name, sha256 in hashes if name in others}
    upload = _upload_named(submission, settings)
    return roles | ({BARE_ROLE: upload.sha256} if upload else {})


def _upload_named(submission: Submission, settings: Mapping[str, Any]) -> Upload | None:
    named = NAMED.fullmatch(settings.get(SETTING) or "")
    return named and submission.project.uploads.filter(sha256__startswith=named[1]).first()


def _read_again(photo: BarePhoto, user: User) -> None:
    current = photo.project.trays.filter(test__analysis__state=Analysis.State.CURRENT)
    trays = current.exclude(aggregate="").select_related("test__submission", "test__analysis")
    read_again([tray for tray in trays if tray.aggregate_key == photo.key], user)
    publish(photo.project_id, "results", tests=[])
