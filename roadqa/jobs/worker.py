"""One solo Celery worker: `python -m roadqa.jobs.worker QUEUE NAME`, started by the supervisor."""

import logging
import os
import sys

import django
from django.db import close_old_connections
from django.utils import timezone

from roadqa.celery import RUN_JOB, app
from roadqa.children import end_with_parent
from roadqa.jobs.handlers import warm_up

# Long jobs give way to pages and to quick jobs.
NICENESS = {"quick": 0, "batch": 15, "training": 19, "live": 0}
POLL_INTERVALS_S = {"quick": 0.05, "batch": 0.25, "training": 1.0, "live": 0.05}

logger = logging.getLogger("roadqa.jobs.worker")


def work(queue: str, name: str) -> None:
    from kombu.transport.sqlalchemy import Transport

    # As a transport option, it would be passed on to SQLAlchemy and refused.
    Transport.polling_interval = POLL_INTERVALS_S[queue]

    @app.task(name=RUN_JOB)
    def run(job_id: int) -> None:
        _run(job_id, name)
        # Live jobs come too often to connect anew for each.
        if queue != "live":
            close_old_connections()

    if queue != "training":
        warm_up(is_live=queue == "live")
    app.WorkController(
        pool_cls="solo",
        queues=[queue],
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        ready_callback=lambda consumer: _report_ready(queue, name),
    ).start()


def _report_ready(queue: str, name: str) -> None:
    from roadqa.jobs.models import WORKER_LEASE, Worker

    Worker(name=name, queue=queue, lease_until=timezone.now() + WORKER_LEASE).save()
    close_old_connections()


def _run(job_id: int, name: str) -> None:
    from roadqa.jobs.running import run_job

    try:
        run_job(job_id, name)
    except Exception:
        # The row may still name this worker. Ending is the one sure way to hand the job back.
        logger.exception("The end of job %s could not be recorded", job_id)
        os._exit(1)


if __name__ == "__main__":
    end_with_parent()
    os.nice(NICENESS[sys.argv[1]])
    django.setup()
    work(*sys.argv[1:])
