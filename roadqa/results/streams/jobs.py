"""The two jobs of a stream: read on from its cursor, and make it an ordinary submission."""

from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

from django.db import transaction

from roadqa.jobs.context import JobContext
from roadqa.jobs.events import publish_latest
from roadqa.jobs.queue import requeue_ended
from roadqa.results.models import Submission
from roadqa.results.streams.opening import TOPIC, settings_of
from roadqa.results.streams.readers import READERS
from roadqa.results.streams.repeats import cut_off_before, retract_cut_off, whole_before
from roadqa.results.submitting import fingerprint_of, submit
from roadqa.uploads.models import Upload
from roadqa.uploads.store import store_upload
from roadqa.uploads.streams.assembling import Named, assemble, start_of
from roadqa.uploads.streams.models import Stream
from roadqa.uploads.streams.storing import locked
from workers.refusals import Refusal


def read_on(context: JobContext) -> None:
    stream = _stream_of(context)
    if stream.state != Stream.State.OPEN:
        return
    reached = resolve_name(READERS[stream.opening.method])(stream, settings_of(stream))
    with transaction.atomic():
        with context.commit():
            # A batch that came meanwhile found this job running, and left it to go again.
            latest = locked(stream)
            if latest.state != Stream.State.OPEN:
                return
            Stream.objects.filter(pk=stream.pk).update(cursor=reached.cursor, live=reached.live)
            publish_latest(stream.project_id, TOPIC)
        if reached.has_more or latest.batch_count != stream.batch_count:
            requeue_ended(context.job)


def finish(context: JobContext) -> None:
    stream = _stream_of(context)
    with TemporaryDirectory(prefix="roadqa-stream-") as folder:
        parcels = [_uploaded(stream, named) for named in assemble(stream, Path(folder))]
    files = parcels[0] if parcels else []
    cut_off = cut_off_before(stream, files[0][0]) if files else []
    whole = whole_before(stream, files[0][0]) if files else None
    with context.commit():
        retract_cut_off(stream, cut_off)
        if files:
            stream.submission, is_new = (whole, False) if whole else _submitted(stream, files)
            stream.is_duplicate = not is_new
        for apart in parcels[1:]:
            _submitted(stream, apart)
        stream.batches.update(content=b"", part=b"", fixes=[])
        stream.state, stream.cursor, stream.live = Stream.State.CLOSED, {}, {}
        stream.save(update_fields=["state", "cursor", "live", "submission", "is_duplicate"])
        publish_latest(stream.project_id, TOPIC)


def _uploaded(stream: Stream, named: Named) -> list[tuple[Upload, str]]:
    project, sender = stream.project, stream.sent_by
    return [(store_upload(project, name, path, sender)[0], name) for path, name in named]


def _submitted(stream: Stream, files: list[tuple[Upload, str]]) -> tuple[Submission, bool]:
    if earlier := _not_the_device_s(stream, files):
        return earlier, False
    opening, settings = stream.opening, dict(stream.opening.settings)
    if opening.audio and not stream.batches.exclude(file=None).exists():
        settings["start_time"] = start_of(stream).isoformat()
    sent = stream.project, stream.sent_by, files
    try:
        submission, is_new = submit(
            *sent,
            method=opening.method,
            settings=settings,
            details=opening.details,
            accept_proposals=True,
        )
    except Refusal:
        # They were checked at the opening, so they can only clash with those of the same files
        # sent earlier. Those stand.
        submission, is_new = submit(*sent, accept_proposals=True)
    if stream.rig and is_new:
        Submission.objects.filter(pk=submission.pk).update(rig=stream.rig)
    return submission, is_new


def _not_the_device_s(stream: Stream, files: list[tuple[Upload, str]]) -> Submission | None:
    """The same files again would amend their submission, which a device may do only to its own."""
    if stream.device is None:
        return None
    own = stream.device.streams.filter(is_duplicate=False, submission__isnull=False)
    fingerprint = fingerprint_of(upload.sha256 for upload, _ in files)
    same = stream.project.submissions.filter(fingerprint=fingerprint)
    return same.exclude(pk__in=own.values("submission")).first()


def _stream_of(context: JobContext) -> Stream:
    streams = Stream.objects.select_related("project", "sent_by", "rig")
    return streams.get(pk=context.job.payload["stream"], project=context.job.project_id)
