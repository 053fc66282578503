"""One attempt at a job, from the claim to its end."""

import logging

from django.db import InterfaceError, OperationalError
from django.db.models import F
from django.utils import timezone

from roadqa.jobs.context import Interrupted, JobContext, finish, refuse
from roadqa.jobs.handlers import handler_of
from roadqa.jobs.models import LEASE, Job
from roadqa.jobs.queue import change
from workers.refusals import Refusal

logger = logging.getLogger(__name__)

UNEXPECTED = (
    "RoadQA met a fault of its own while working on this. Your files are kept. Try again, and if "
    "it fails again, ask your administrator to look for job {id} in the server's log."
)
OUT_OF_MEMORY = (
    "The server ran out of memory while working on this. Your files are kept. Split the file "
    "into smaller parts, or ask your administrator for more memory."
)


def run_job(job_id: int, worker: str) -> None:
    """Does nothing unless the job is waiting, so a message may come twice."""
    job = claim(job_id, worker)
    if job is None:
        return
    try:
        _attempt(job)
    except Interrupted:
        logger.info("Job %s was stopped", job.pk)
    except (OperationalError, InterfaceError):
        # The database is away, which is no fault of the job's: the sweep will try it again.
        raise
    except Exception:
        logger.exception("Job %s (%s) failed", job.pk, job.kind)
        refuse(job, Refusal("internal_error", UNEXPECTED.format(id=job.pk)))
    Job.objects.filter(pk=job_id, worker=worker).update(worker="")


def claim(job_id: int, worker: str) -> Job | None:
    waiting = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
    job = waiting.first()
    now = timezone.now()
    claimed = job is not None and change(
        job,
        waiting,
        state=Job.State.RUNNING,
        attempt=F("attempt") + 1,
        attempts_left=F("attempts_left") - 1,
        worker=worker,
        started_at=now,
        lease_until=now + LEASE,
    )
    return job if claimed else None


def _attempt(job: Job) -> None:
    try:
        handler_of(job.kind)(JobContext(job))
    except Refusal as refusal:
        refuse(job, refusal)
    except MemoryError:
        refuse(job, Refusal("out_of_memory", OUT_OF_MEMORY))
    else:
        finish(job, Job.State.SUCCEEDED, progress=1.0)
