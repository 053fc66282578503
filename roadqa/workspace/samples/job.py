"""The job that makes one part's files and hands them over like any others."""

import time
from itertools import groupby

from roadqa.accounts.models import User
from roadqa.jobs.context import JobContext
from roadqa.jobs.queue import enqueue
from roadqa.projects.models import Project
from roadqa.results.submitting import submit
from roadqa.specimens.photos.sets import add_drop
from roadqa.uploads.models import Upload
from roadqa.uploads.store import store_upload
from roadqa.workspace.samples.parts import PARTS, SampleFile
from workers.refusals import Refusal

MOST_TRIES = 60


def generate(context: JobContext) -> None:
    project, user = context.job.project, context.job.created_by
    if user is None:
        raise Refusal("no_sender", "Whoever added this sample has gone. Remove it and add another.")
    part = PARTS[context.job.payload["part"]]
    if not Project.objects.filter(pk=project.pk, **part.needs).exists():
        _try_later(context)
        return
    files = list(part.files())
    # Stored under the lock, so that a sample that is removed meanwhile leaves no file behind.
    with context.commit():
        add = getattr(part.load(), "add", _drop if part.is_photos else submit_each)
        add(project, user, files)


def _try_later(context: JobContext) -> None:
    """At the back of the queue, which what it needs may share."""
    job = context.job
    if (tries := job.payload.get("tries", 1)) == MOST_TRIES:
        raise Refusal("no_road", "The sample's road is missing. Remove the sample and add another.")
    time.sleep(min(0.05 * tries, 1))
    with context.commit():
        payload = job.payload | {"tries": tries + 1}
        enqueue(
            job.kind, job.project, payload, label=job.label, queue=job.queue, user=job.created_by
        )


def submit_each(project: Project, user: User, files: list[SampleFile]) -> None:
    for file in files:
        named = _stored(project, user, file)
        submit(project, user, [named], details=file.details, accept_proposals=True)


def _drop(project: Project, user: User, files: list[SampleFile]) -> None:
    for details, alike in groupby(files, lambda file: file.details):
        add_drop(project, user, [_stored(project, user, file) for file in alike], details=details)


def _stored(project: Project, user: User, file: SampleFile) -> tuple[Upload, str]:
    return store_upload(project, file.name, file.content, user)[0], file.name
