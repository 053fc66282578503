"""Taking a batch. It is acknowledged only once its transaction is on the disk."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from roadqa.jobs.models import Job
from roadqa.jobs.queue import requeue_ended
from roadqa.uploads.limits import NoRoom, check_room
from roadqa.uploads.quotas import check_quota
from roadqa.uploads.streams.contents import batch_of
from roadqa.uploads.streams.models import Batch, Stream
from roadqa.uploads.streams.protocol import Rebuff, StreamBatch

# A large batch counts as several. The burst lets a device catch up after a lost signal.
BATCHES_PER_S, BURST, BYTES_PER_BATCH = 20, 60, 200_000
MOST_AHEAD, LONGEST_SILENCE_S = 10_000, 3600
MOST_LISTED = 100
GO_ON = (
    "Open a new stream under a new key, and send it only what is not stored here, "
    "counting batches and frames from 0."
)


def store_batch(stream: Stream, said: StreamBatch) -> dict[str, Any]:
    batch = batch_of(said, stream.opening)
    with transaction.atomic():
        stream = locked(stream)
        stored = stream.batches.filter(number=batch.number).values_list("digest", flat=True).first()
        if stored is None:
            _add(stream, batch)
        elif stored != batch.digest:
            raise Rebuff(
                409,
                "batch_differs",
                f"Batch {batch.number} is already stored with other content, so this one is not. "
                f"Has the device restarted? {GO_ON}",
            )
    return {"stored": batch.number, "repeated": stored is not None}


def locked(stream: Stream) -> Stream:
    return Stream.objects.select_for_update(no_key=True).defer("live", "cursor").get(pk=stream.pk)


def missing_numbers(stream: Stream, count: int) -> list[int]:
    """The first of those below `count`."""
    if not stream.missing_count:
        return list(range(stream.next_number, count)[:MOST_LISTED])
    stored = set(stream.batches.values_list("number", flat=True))
    return [number for number in range(count) if number not in stored][:MOST_LISTED]


def _add(stream: Stream, batch: Batch) -> None:
    if stream.state != Stream.State.OPEN:
        why = "after it fell silent" if stream.was_abandoned else "on request"
        message = f"This stream was closed {why}. What it acknowledged is kept. {GO_ON}"
        raise Rebuff(409, "stream_closed", message)
    size = len(batch.content) + len(batch.part) + 100 * len(batch.fixes)
    _spend(stream, max(1, size / BYTES_PER_BATCH))
    _check_place(stream, batch)
    _check_size(stream, batch, size)
    batch.stream = stream
    batch.save()
    stream.batch_count, stream.size = stream.batch_count + 1, stream.size + size
    stream.next_number = max(stream.next_number, batch.number + 1)
    stream.save(update_fields=["batch_count", "size", "next_number", "spent", "heard_at"])
    if stream.job_id:
        requeue_ended(Job(pk=stream.job_id, project_id=stream.project_id, queue=Job.Queue.LIVE))


def _spend(stream: Stream, cost: float) -> None:
    now = timezone.now()
    rested = BATCHES_PER_S * abs((now - stream.heard_at).total_seconds())
    stream.spent, stream.heard_at = max(0, stream.spent - rested) + cost, now
    if stream.spent > BURST:
        raise too_fast(
            f"A stream may send {BATCHES_PER_S} batches or "
            f"{BATCHES_PER_S * BYTES_PER_BATCH / 1e6:g} MB a second.",
            (stream.spent - BURST) / BATCHES_PER_S,
        )


def too_fast(limit: str, wait_s: float) -> Rebuff:
    wait_s = math.ceil(wait_s)
    message = f"{limit} Wait {wait_s} s, then send this again."
    return Rebuff(429, "too_fast", message, retry_after_s=wait_s)


def _check_place(stream: Stream, batch: Batch) -> None:
    # A file's bytes would mean something else after a hole.
    if batch.number > stream.next_number + (0 if stream.opening.files else MOST_AHEAD):
        message = f"Batch {batch.number} is too far ahead. Send batch {stream.next_number} first."
        raise Rebuff(409, "out_of_order", message, next=stream.next_number)
    if batch.frame is None or stream.opening.audio is None:
        return
    sounds: Any = stream.batches.filter(count__gt=0).values_list("frame", "count")
    earliest = sum(sounds.filter(number__lt=batch.number).last() or ())
    latest, _ = sounds.filter(number__gt=batch.number).first() or (math.inf, 0)
    reach = earliest + LONGEST_SILENCE_S * stream.opening.audio.rate_hz
    if not earliest <= batch.frame <= min(latest - batch.count, reach):
        raise Rebuff(
            409,
            "frames_differ",
            f"Frame {batch.frame:,} does not fit the batches around it, by which it would be "
            f"{earliest:,}. Has the device restarted? {GO_ON}",
        )


def _check_size(stream: Stream, batch: Batch, size: int) -> None:
    audio = stream.opening.audio
    # Sound that never came takes room in the file too, as silence.
    reach = ((batch.frame or 0) + batch.count) * audio.frame_bytes if audio else 0
    total = max(stream.size + size, reach)
    if total > settings.MAX_UPLOAD_BYTES * (2 if stream.opening.files else 1):
        limit = f"A stream may hold {settings.MAX_UPLOAD_BYTES / 1024**3:g} GB."
        raise Rebuff(409, "stream_full", f"{limit} Close this one. {GO_ON}")
    with rebuffing_for_room():
        check_room(stream.name, total)
        check_quota(stream.project.organisation_id, stream.name, size)


@contextmanager
def rebuffing_for_room() -> Iterator[None]:
    try:
        yield
    except NoRoom as error:
        raise Rebuff(507, str(error.get_codes()), str(error.detail)) from error
