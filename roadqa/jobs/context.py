"""What a handler is given: its job, a progress callback and the one way to store results."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from roadqa.jobs.models import LEASE, Job
from roadqa.jobs.outcomes import note_end
from roadqa.jobs.queue import change
from roadqa.projects.locking import lock_project
from roadqa.web.outages import service_away
from workers.refusals import NeedsAnswer, Refusal

PROGRESS_EVERY_S = 0.4
QUIET_AFTER_OUTAGE_S = 10.0


class Interrupted(BaseException):
    """The job was cancelled or given to another attempt.

    It is no `Exception`, so that a reader's catch-all cannot take it for a damaged file.
    """


def this_attempt(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.RUNNING)


def finish(job: Job, state: Job.State, **fields: Any) -> bool:
    ending = {"state": state, "finished_at": timezone.now(), "worker": ""}
    if has_ended := change(job, this_attempt(job), **ending, **fields):
        note_end(job)
    return has_ended


def refuse(job: Job, refusal: Refusal) -> bool:
    state = Job.State.NEEDS_ANSWER if isinstance(refusal, NeedsAnswer) else Job.State.FAILED
    plot = {"plot": refusal.plot} if isinstance(refusal, NeedsAnswer) and refusal.plot else {}
    return finish(job, state, problem=_storable(refusal.as_dict() | plot))


def _storable(value: Any) -> Any:
    """A refusal may quote a damaged file, and PostgreSQL's JSON cannot hold every character."""
    if isinstance(value, dict):
        return {_storable(key): _storable(part) for key, part in value.items()}
    if isinstance(value, list):
        return [_storable(part) for part in value]
    return re.sub("[\0\ud800-\udfff]", "\ufffd", value) if isinstance(value, str) else value


class JobContext:
    def __init__(self, job: Job):
        self.job = job
        self._reported_at = time.monotonic()

    def progress(self, share: float) -> None:
        """Cheap enough to call for every block. Raises `Interrupted` when the work should stop."""
        if time.monotonic() - self._reported_at < PROGRESS_EVERY_S:
            return
        try:
            self._report(min(1.0, max(0.0, float(share))))
        except DatabaseError as error:
            if connection.in_atomic_block or not service_away(error):
                raise
            # Hours of calculation are not given up because a progress bar cannot move.
            connection.close()
            self._reported_at = time.monotonic() + QUIET_AFTER_OUTAGE_S

    def _report(self, share: float) -> None:
        if not change(self.job, this_attempt(self.job), progress=share, lease_until=Now() + LEASE):
            raise Interrupted
        self._reported_at = time.monotonic()

    @contextmanager
    def commit(self) -> Iterator[None]:
        """The block's writes and the job's success are stored together and once, or not at all."""
        with transaction.atomic():
            # Always project, then job, then events: one order of locks cannot deadlock.
            lock_project(self.job.project_id)
            if not this_attempt(self.job).select_for_update(no_key=True).exists():
                raise Interrupted
            yield
            finish(self.job, Job.State.SUCCEEDED, progress=1.0)
