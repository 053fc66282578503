"""A file whose stream was cut off, and which has also been streamed whole."""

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


def whole_before(stream: Stream, part: Upload) -> Submission | None:
    """What the same sender streamed whole while this stream lay silent. It reads the files."""
    if not (stream.was_abandoned and stream.opening.files):
        return None
    others = stream.project.streams.filter(sent_by=stream.sent_by, submission__isnull=False)
    wholes = (
        each.submission
        for each in others.select_related("submission").defer("live", "cursor")
        if each.opening.files == stream.opening.files
        if each.submission and (main := each.submission.files.first())
        if _starts_with(main.upload, part)
    )
    return next(wholes, None)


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
