"""One attempt at a job, from the claim to its end."""

import logging
from datetime import timedelta
from functools import partial

from django.db import OperationalError, transaction
from django.db.models import F
from django.db.models.functions import Now
from django.utils import timezone

from roadqa.jobs.context import Interrupted, JobContext, finish, refuse, this_attempt
from roadqa.jobs.handlers import handler_of
from roadqa.jobs.models import LEASE, Job
from roadqa.jobs.outcomes import facts_of, note_outcome, run_time_s
from roadqa.jobs.queue import change, requeue
from roadqa.jobs.turns import next_job_id, take_turn
from roadqa.storage.cache import holding
from roadqa.web.logs import about
from roadqa.web.outages import DATABASE, DISK, STORAGE, service_away
from workers.refusals import Refusal

logger = logging.getLogger(__name__)

# With pauses that double up to the longest, this many last about an hour.
MOST_OUTAGES = 65
LONGEST_PAUSE_S = 60
UNEXPECTED = (
    "RoadQA met a fault of its own while working on this. Your files are kept. Try again, and if "
    "it fails again, ask your administrator to look for job {id} in the server's log."
)
OUT_OF_MEMORY = (
    "The server ran out of memory while working on this. Your files are kept. Split the file "
    "into smaller parts, or ask your administrator for more memory."
)
STILL_AWAY = (
    "{service} did not answer for over an hour while RoadQA tried to do this. Your files are kept. "
    "Tell your administrator, and try again when it is back."
)


def run_next(queue: str, worker: str) -> bool:
    """False if no job was waiting."""
    if (job_id := next_job_id(queue)) is None:
        return False
    run_job(job_id, worker)
    return True


def run_job(job_id: int, worker: str) -> None:
    """Does nothing unless the job is waiting, so two workers may both try."""
    job = claim(job_id, worker)
    if job is None:
        return
    with about(partial(facts_of, job)):
        _attempt(job)
    Job.objects.filter(pk=job_id, worker=worker).update(worker="")


def _attempt(job: Job) -> None:
    try:
        with holding():
            handler_of(job.kind)(JobContext(job))
    except Interrupted:
        logger.info("Job %s was stopped", job.pk)
    except Exception as error:
        _end_badly(job, error)
    else:
        finish(job, Job.State.SUCCEEDED, progress=1.0)


@transaction.atomic
def claim(job_id: int, worker: str) -> Job | None:
    # By its id alone, or PostgreSQL may look for it among all that wait.
    job = Job.objects.select_for_update(no_key=True).filter(pk=job_id).first()
    if job is None or job.state != Job.State.QUEUED:
        return None
    change(
        job,
        Job.objects.all(),
        state=Job.State.RUNNING,
        attempt=F("attempt") + 1,
        attempts_left=F("attempts_left") - 1,
        worker=worker,
        started_at=timezone.now(),
        lease_until=Now() + LEASE,
    )
    take_turn(job)
    return job


def _end_badly(job: Job, error: Exception) -> None:
    service = service_away(error)
    if service == DATABASE or (service is None and isinstance(error, OperationalError)):
        # Nothing can be recorded now. The worker hands the job back when it can.
        raise error
    if service:
        logger.warning("Job %s will be tried again: %s", job.pk, error)
        postpone(job, service)
    elif isinstance(error, Refusal):
        refuse(job, error)
    elif isinstance(error, MemoryError):
        refuse(job, Refusal("out_of_memory", OUT_OF_MEMORY))
    else:
        logger.exception("Job %s (%s) failed", job.pk, job.kind)
        refuse(job, Refusal("internal_error", UNEXPECTED.format(id=job.pk)))


def postpone(job: Job, service: str) -> None:
    """An outage is no fault of the job's, so it uses up no attempt."""
    # A disk may fill on a Friday night, and nobody should have to retry a weekend's jobs.
    if job.outages >= MOST_OUTAGES and service not in (DISK, STORAGE):
        refuse(job, Refusal("unavailable", STILL_AWAY.format(service=service)))
        return
    duration_s = run_time_s(job)
    is_put_back = requeue(
        job,
        this_attempt(job),
        worker="",
        attempts_left=F("attempts_left") + 1,
        outages=min(job.outages + 1, MOST_OUTAGES),
        waits_for=service,
        not_before=Now() + timedelta(seconds=min(2**job.outages, LONGEST_PAUSE_S)),
    )
    if is_put_back:
        note_outcome(job, "postponed", duration_s)


def hand_back(worker: str) -> None:
    """After the database was away. Only the rows can say whether a claim or a result was stored."""
    held = Job.objects.filter(worker=worker)
    for job in held.filter(state=Job.State.RUNNING):
        postpone(job, DATABASE)
    held.update(worker="")
