"""One solo Celery worker: `python -m roadqa.jobs.worker QUEUE NAME`, started by the supervisor."""

import logging
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress

import django
from django.db import close_old_connections, connection
from django.db.models.functions import Now

from roadqa.celery import RUN_JOB, app
from roadqa.children import end_with_parent
from roadqa.jobs import polling
from roadqa.jobs.devices import training_device
from roadqa.jobs.handlers import warm_up
from roadqa.web.meters import start_as
from roadqa.web.outages import service_away, trouble_with

# Long jobs give way to pages and to quick jobs.
NICENESS = {"quick": 0, "batch": 15, "training": 19, "live": 0}

logger = logging.getLogger("roadqa.jobs.worker")


def work(queue: str, name: str) -> None:
    polling.watch(queue)

    @app.task(name=RUN_JOB)
    def run(*ignored: object) -> None:
        _run_all(queue, name)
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
    from roadqa.jobs.queue import wake_worker

    device = training_device()[:100] if queue == "training" else ""
    row = Worker(name=name, queue=queue, device=device, lease_until=Now() + WORKER_LEASE)
    _once_database_is_back(row.save)
    close_old_connections()
    if queue == "quick":
        _rehearse()
    # Jobs may be waiting. If not, the first to come is spared the costs of a first message.
    wake_worker(queue)


def _rehearse() -> None:
    from workers.rehearsal import rehearse

    # The disk may be full.
    with suppress(OSError):
        rehearse()


def _run_all(queue: str, name: str) -> None:
    """It goes on without further messages, so a backlog needs no broker."""
    try:
        while _run_next(queue, name):
            pass
    except Exception:
        # A row may still name this worker. Ending is the one sure way to hand the job back.
        logger.exception("The end of a %s job could not be recorded", queue)
        os._exit(1)


def _run_next(queue: str, name: str) -> bool:
    from roadqa.jobs.running import hand_back, run_next

    try:
        return run_next(queue, name)
    except Exception as error:
        _pause_for(error)
    _once_database_is_back(lambda: hand_back(name))
    return True


def _once_database_is_back(write: Callable[[], None]) -> None:
    while True:
        try:
            return write()
        except Exception as error:
            _pause_for(error)


def _pause_for(error: Exception) -> None:
    if not (service := service_away(error)):
        raise error
    logger.warning("%s, so this worker waits: %s", trouble_with(service), error)
    connection.close()
    time.sleep(1)


def _give_way(queue: str) -> None:
    os.nice(NICENESS[queue])
    # A nice process still finishes its time slice, and one request's threads wake many times.
    if NICENESS[queue] and sys.platform == "linux":
        # Some sandboxes know only the usual policy.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


if __name__ == "__main__":
    end_with_parent()
    _give_way(sys.argv[1])
    django.setup()
    start_as("worker")
    work(*sys.argv[1:])
