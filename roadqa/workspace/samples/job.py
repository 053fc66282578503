"""The job that makes one part's files and hands them over like any others."""

from roadqa.jobs.context import JobContext
from roadqa.results.submitting import submit
from roadqa.uploads.store import store_upload
from roadqa.workspace.samples.parts import PARTS
from workers.refusals import Refusal


def generate(context: JobContext) -> None:
    project, user = context.job.project, context.job.created_by
    if user is None:
        raise Refusal("no_sender", "Whoever added this sample has gone. Remove it and add another.")
    files = list(PARTS[context.job.payload["part"]].files())
    # Stored under the lock, so that a sample that is removed meanwhile leaves no file behind.
    with context.commit():
        for file in files:
            upload, _ = store_upload(project, file.name, file.content, user)
            submit(
                project, user, [(upload, file.name)], details=file.details, accept_proposals=True
            )
