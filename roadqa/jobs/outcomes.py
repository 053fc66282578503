"""How each attempt at a job ended, for the log and the metrics."""

import logging
from functools import partial

from django.db import transaction
from django.utils import timezone

from roadqa.jobs.models import Job
from roadqa.web.logs import Facts
from roadqa.web.meters import JOBS, meter

# A job that fails with any other code was refused for what it was given.
FAULT_CODES = ("internal_error", "out_of_memory", "too_slow", "unavailable", "worker_lost")
OUTCOMES = ("succeeded", "refused", "needs_answer", "cancelled", "failed", "postponed", "abandoned")
TROUBLE = {"failed": logging.ERROR, "abandoned": logging.WARNING}

logger = logging.getLogger("roadqa.job")


def facts_of(job: Job) -> Facts:
    """Not its label, which is a user's text."""
    facts = {"job_id": job.pk, "kind": job.kind, "queue": job.queue, "attempt": job.attempt}
    return facts | {"project_id": job.project_id}


def note_end(job: Job) -> None:
    is_refused = job.state == Job.State.FAILED and _code_of(job) not in FAULT_CODES
    note_outcome(job, "refused" if is_refused else str(job.state), run_time_s(job))


def note_outcome(job: Job, outcome: str, duration_s: float) -> None:
    """It counts once the caller's transaction is stored."""
    labels = (str(job.queue), job.kind, outcome)
    transaction.on_commit(partial(meter.observe, JOBS, labels, duration_s))
    usual = logging.DEBUG if job.queue == Job.Queue.LIVE else logging.INFO
    if logger.isEnabledFor(level := TROUBLE.get(outcome, usual)):
        facts = facts_of(job) | {
            "organisation_id": job.project.organisation_id,
            "outcome": outcome,
            "code": _code_of(job),
            "duration_ms": round(duration_s * 1000, 1),
        }
        transaction.on_commit(partial(logger.log, level, "job", extra={"facts": facts}))


def run_time_s(job: Job) -> float:
    return max(0.0, (timezone.now() - job.started_at).total_seconds()) if job.started_at else 0.0


def _code_of(job: Job) -> str | None:
    return (job.problem or {}).get("code")
