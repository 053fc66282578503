"""A file whose stream was cut off, and which has now been streamed whole."""

from functools import partial

from roadqa.jobs.queue import cancel
from roadqa.results.editing import retract_tests
from roadqa.results.models import Submission
from roadqa.uploads.models import Upload
from roadqa.uploads.streams.models import Stream

BLOCK_BYTES = 1024**2
REASON = "Its stream was cut off, and the whole file has arrived since."


def cut_off_before(stream: Stream, whole: Upload) -> list[Submission]:
    """What the same sender's abandoned streams left of this file. It reads the files."""
    earlier = stream.project.streams.filter(
        sent_by=stream.sent_by, was_abandoned=True, is_duplicate=False, submission__isnull=False
    )
    return [
        each.submission
        for each in earlier.select_related("submission").defer("live", "cursor")
        if stream.opening.files and each.opening.files == stream.opening.files
        if each.submission and (main := each.submission.files.first())
        if _starts_with(whole, main.upload)
    ]


def retract_cut_off(stream: Stream, submissions: list[Submission]) -> None:
    for submission in submissions:
        if submission.job:
            cancel(submission.job)
        retract_tests(stream.project, submission.current_tests(), stream.sent_by, REASON)


def _starts_with(whole: Upload, part: Upload) -> bool:
    if part.size >= whole.size:
        return False
    with whole.file.open() as longer, part.file.open() as shorter:
        blocks = iter(partial(shorter.read, BLOCK_BYTES), b"")
        return all(block == longer.read(len(block)) for block in blocks)
