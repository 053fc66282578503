"""Opening and closing streams. The API, the socket and the pages all come here."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from roadqa.jobs.events import publish_latest
from roadqa.jobs.models import Job
from roadqa.jobs.queue import enqueue, retry
from roadqa.projects.access import Access
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Role
from roadqa.results.models import Rig, Submission
from roadqa.results.registry import METHODS
from roadqa.results.rigs.choosing import rig_for_new
from roadqa.results.submitting import QUICK_BYTES, checked_details, standing_settings
from roadqa.uploads.limits import check_room
from roadqa.uploads.quotas import check_quota
from roadqa.uploads.streams.listening import listening
from roadqa.uploads.streams.models import Batch, Device, Stream
from roadqa.uploads.streams.protocol import Opening, Rebuff
from roadqa.uploads.streams.storing import (
    GO_ON,
    locked,
    missing_numbers,
    rebuffing_for_room,
    too_fast,
)
from workers.refusals import Refusal

READ_JOB, CLOSE_JOB = "read stream", "close stream"
TOPIC = "streams"
MOST_OPEN = 50
ABANDONED_AFTER = timedelta(minutes=5)
REMEMBERED_FOR = timedelta(days=90)


@dataclass(frozen=True)
class Sender:
    """A person, or a device that acts in its maker's name."""

    access: Access
    device: Device | None = None

    @property
    def streams(self) -> QuerySet[Stream]:
        own = self.access.project.streams.filter(sent_by=self.access.user, device=self.device)
        return own.defer("live", "cursor")

    def key_for(self, opening: Opening) -> str:
        who = f"device {self.device.pk}" if self.device else f"user {self.access.user.pk}"
        return f"{who} {opening.key}"


@transaction.atomic
def open_stream(sender: Sender, opening: Opening) -> tuple[Stream, bool]:
    """The flag is False for one that was opened before under the same key."""
    sender.access.require(Role.TECHNICIAN)
    project = sender.access.project
    lock_project(project.pk)
    if stream := sender.streams.filter(sender_key=sender.key_for(opening)).first():
        if stream.opening != opening:
            raise Rebuff(409, "key_in_use", f"This key belongs to another recording. {GO_ON}")
        return stream, False
    if project.streams.filter(state=Stream.State.OPEN).count() >= MOST_OPEN:
        raise too_fast(f"A project may have {MOST_OPEN} open streams.", 60)
    stream = _checked(sender, opening)
    with rebuffing_for_room():
        check_room(stream.name, 1)
        check_quota(project.organisation_id, stream.name, 1)
    stream.save()
    # At once, so that a model is loaded by the time that it is needed.
    stream.job = _enqueue(stream, READ_JOB, Job.Queue.LIVE)
    stream.save(update_fields=["job"])
    publish_latest(project.pk, TOPIC)
    return stream, True


def as_submission(stream: Stream) -> Submission:
    """Unsaved, for what its project and its rig would give a file."""
    return Submission(
        project=stream.project,
        created_by=stream.sent_by,
        method=stream.opening.method,
        rig=stream.rig,
        settings=without_nulls(stream.opening.settings),
        details=without_nulls(stream.opening.details),
    )


def settings_of(stream: Stream) -> dict[str, Any]:
    submission = as_submission(stream)
    return standing_settings(submission) | submission.settings


def without_nulls(given: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in given.items() if value is not None}


def _checked(sender: Sender, opening: Opening) -> Stream:
    project, device = sender.access.project, sender.device
    local = timezone.now().astimezone(ZoneInfo(project.time_zone))
    stream = Stream(
        project=project,
        sender_key=sender.key_for(opening),
        sent_by=sender.access.user,
        device=device,
        name=opening.name.strip() or f"{device or opening.method.title()} {local:%Y-%m-%d %H.%M}",
        opening_json=opening.model_dump(mode="json"),
    )
    checked_details(without_nulls(opening.details))
    stream.rig = _rig(stream)
    METHODS[opening.method].spec.parse_settings(settings_of(stream))
    return stream


def _rig(stream: Stream) -> Rig | None:
    if rig := stream.device and stream.device.rig:
        if rig.method != stream.opening.method:
            raise Refusal("wrong_rig", f"This token is for {rig}, which is a {rig.method} rig.")
        return rig
    return rig_for_new(as_submission(stream)) if stream.opening.details.get("instrument") else None


@transaction.atomic
def close_stream(stream: Stream, sent_count: int | None = None, *, if_silent: bool = False) -> None:
    """It may be repeated. With `sent_count`, it is refused while any of those is missing."""
    stream = locked(stream)
    if sent_count is not None and (missing := missing_numbers(stream, sent_count)):
        is_open = stream.state == Stream.State.OPEN
        remedy = "Send them, or close without `batches` to give them up." if is_open else GO_ON
        message = f"Some batches have not arrived, the first being {missing[0]}. {remedy}"
        raise Rebuff(
            409, "batches_missing" if is_open else "stream_closed", message, missing=missing
        )
    is_silent = stream.heard_at < timezone.now() - ABANDONED_AFTER
    if stream.state != Stream.State.OPEN or (if_silent and not is_silent):
        return
    queue = Job.Queue.QUICK if stream.size <= QUICK_BYTES else Job.Queue.BATCH
    stream.state, stream.was_abandoned = Stream.State.CLOSING, if_silent
    stream.job = _enqueue(stream, CLOSE_JOB, queue)
    stream.save(update_fields=["state", "was_abandoned", "job"])
    publish_latest(stream.project_id, TOPIC)


def sweep_streams() -> None:
    now, streams = timezone.now(), Stream.objects.defer("live", "cursor")
    silent = list(streams.filter(state=Stream.State.OPEN, heard_at__lt=now - ABANDONED_AFTER))
    if listening.note_sweep() >= ABANDONED_AFTER:
        for stream in silent:
            close_stream(stream, if_silent=True)
    # Acknowledged batches must become a file, even if that job failed or was cancelled.
    closing = streams.filter(state=Stream.State.CLOSING)
    for job in Job.objects.filter(pk__in=closing.values("job"), state__in=Job.RETRIABLE_STATES):
        retry(job)
    reading = streams.filter(state=Stream.State.OPEN).exclude(job=None).values("job")
    ended = Job.objects.filter(queue=Job.Queue.LIVE).exclude(state__in=Job.ACTIVE_STATES)
    ended.exclude(pk__in=reading).delete()
    old = streams.filter(state=Stream.State.CLOSED, heard_at__lt=now - REMEMBERED_FOR)
    Batch.objects.filter(stream__in=old).delete()
    old.delete()


def _enqueue(stream: Stream, kind: str, queue: str) -> Job:
    payload = {"stream": stream.pk}
    return enqueue(
        kind, stream.project, payload, label=str(stream), queue=queue, user=stream.sent_by
    )
