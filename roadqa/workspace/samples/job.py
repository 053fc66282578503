"""The job that makes one part's files and hands them over like any others."""

from itertools import groupby

from roadqa.accounts.models import User
from roadqa.jobs.context import JobContext
from roadqa.projects.models import Project
from roadqa.results.submitting import submit
from roadqa.specimens.photos.sets import add_drop
from roadqa.uploads.models import Upload
from roadqa.uploads.store import store_upload
from roadqa.workspace.samples.parts import PARTS, SampleFile
from workers.refusals import Refusal


def generate(context: JobContext) -> None:
    project, user = context.job.project, context.job.created_by
    if user is None:
        raise Refusal("no_sender", "Whoever added this sample has gone. Remove it and add another.")
    part = PARTS[context.job.payload["part"]]
    files = list(part.files())
    # Stored under the lock, so that a sample that is removed meanwhile leaves no file behind.
    with context.commit():
        add = getattr(part.load(), "add", _drop if part.is_photos else _submit)
        add(project, user, files)


def _submit(project: Project, user: User, files: list[SampleFile]) -> None:
    for file in files:
        named = _stored(project, user, file)
        submit(project, user, [named], details=file.details, accept_proposals=True)


def _drop(project: Project, user: User, files: list[SampleFile]) -> None:
    for details, alike in groupby(files, lambda file: file.details):
        add_drop(project, user, [_stored(project, user, file) for file in alike], details=details)


def _stored(project: Project, user: User, file: SampleFile) -> tuple[Upload, str]:
    return store_upload(project, file.name, file.content, user)[0], file.name
