"""Adding, cancelling and retrying jobs."""

import logging
import time
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from roadqa.accounts.models import User
from roadqa.celery import RUN_JOB, app
from roadqa.jobs.events import publish
from roadqa.jobs.models import MAX_ATTEMPTS, Job
from roadqa.jobs.outcomes import note_end
from roadqa.projects.models import Project

AFRESH = {"attempts_left": MAX_ATTEMPTS, "outages": 0, "not_before": None}
QUIET_AFTER_FAILURE_S = 2.0

logger = logging.getLogger(__name__)
_quiet_until = 0.0


@transaction.atomic
def enqueue(
    kind: str,
    project: Project,
    payload: dict[str, Any],
    *,
    label: str,
    queue: str = "quick",
    user: User | None = None,
) -> Job:
    job = Job.objects.create(
        kind=kind,
        project=project,
        payload=payload,
        label=label,
        queue=Job.Queue(queue),
        created_by=user,
    )
    _announce(job)
    return job


def cancel(job: Job) -> bool:
    """Takes effect at once: a running attempt can no longer write. False if it had ended."""
    active = Job.objects.filter(state__in=Job.ACTIVE_STATES)
    if has_ended := change(job, active, state=Job.State.CANCELLED, finished_at=timezone.now()):
        note_end(job)
    return has_ended


def retry(job: Job) -> bool:
    """False unless it had failed, been cancelled or asked a question."""
    stopped = Job.objects.filter(state__in=Job.RETRIABLE_STATES)
    return requeue(job, stopped, **AFRESH)


def requeue_ended(job: Job) -> bool:
    """For a job that runs again and again under one row. False while it waits or runs."""
    ended = Job.objects.exclude(state__in=Job.ACTIVE_STATES)
    return requeue(job, ended, **AFRESH)


def requeue(job: Job, among: QuerySet[Job], **fields: Any) -> bool:
    anew = {"progress": 0.0, "problem": None, "started_at": None, "finished_at": None}
    return change(job, among, state=Job.State.QUEUED, sent_at=timezone.now(), **anew, **fields)


@transaction.atomic
def change(job: Job, among: QuerySet[Job], **fields: Any) -> bool:
    """Every change of a job: made only if its row is still `among` these, and then published."""
    if not among.filter(pk=job.pk).update(**fields):
        return False
    job.refresh_from_db(fields=["state", "progress", *fields])
    _announce(job)
    return True


def _announce(job: Job) -> None:
    if job.queue != Job.Queue.LIVE:
        facts = {"kind": job.kind, "state": job.state, "progress": job.progress}
        publish(job.project_id, "job", id=job.pk, **facts)
    if job.state == Job.State.QUEUED:
        transaction.on_commit(partial(wake_worker, job.queue))


def wake_worker(queue: str) -> None:
    """A broker that is down loses nothing: a supervisor with an idle worker asks again."""
    global _quiet_until
    # A broker that hangs must not hold up every request, nor the renewal of leases.
    if time.monotonic() < _quiet_until:
        return
    try:
        app.send_task(RUN_JOB, queue=str(queue), retry=False)
    except Exception as error:
        logger.warning("No %s worker could be woken, so its jobs wait: %s", queue, error)
        _quiet_until = time.monotonic() + QUIET_AFTER_FAILURE_S
