"""Keeps workers running, holds their leases, and enforces what a solo worker cannot.

Leases are renewed from here, so a calculation that never yields cannot lose its own.
"""

import logging
import time
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from typing import Self

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone

from roadqa.children import Child
from roadqa.jobs import sweep
from roadqa.jobs.chores import Chores
from roadqa.jobs.context import refuse
from roadqa.jobs.models import Job, Worker
from roadqa.jobs.queue import wake_worker
from roadqa.jobs.turns import next_job_id
from workers.refusals import Refusal

TICK_S = 0.1
INSPECT_EVERY_S = 1.0
RENEW_EVERY_S = 3.0
CHORES_EVERY_S = 300.0
CANCEL_GRACE_S = 3.0
REST_S, MOST_RESTING_BYTES = 60.0, 250e6
TOO_SLOW = (
    "This was stopped after {minutes:g} minutes, the longest that such a job may take. Your files "
    "are kept. Split the file into smaller parts, or try again when the server is less busy."
)

logger = logging.getLogger(__name__)


class WorkerProcess(Child):
    def __init__(self, queue: str):
        self.queue = queue
        self.name = sweep.new_worker_name()
        self.rest: Interval | None = None
        super().__init__("roadqa.jobs.worker", queue, self.name)

    def rests_too_large(self) -> bool:
        """Asks the system once after each spell of work, since the answer is slow to get."""
        if self.rest is None or not self.rest.is_over:
            return False
        self.rest = None
        return self.grown_bytes() > MOST_RESTING_BYTES


class Interval:
    def __init__(self, seconds: float):
        self.seconds = seconds
        self.restart()

    def restart(self) -> None:
        self.since = time.monotonic()

    @property
    def is_over(self) -> bool:
        return time.monotonic() - self.since >= self.seconds

    def due(self) -> bool:
        over = self.is_over
        if over:
            self.restart()
        return over


class Supervisor:
    """Use it in a `with` block, and call `tick` in a loop."""

    def __init__(self, queues: Iterable[str] = (), on_renewal: Callable[[], None] = lambda: None):
        self._on_renewal = on_renewal
        sweep.release_workers(sweep.orphaned_workers())
        self.workers = [WorkerProcess(queue) for queue in queues]
        self._dead: set[str] = set()
        self._replaced: list[str] = []
        self._unwanted: dict[tuple[int, int], Interval] = {}
        self._inspection = Interval(INSPECT_EVERY_S)
        self._renewal = Interval(RENEW_EVERY_S)
        self._tidying = Interval(CHORES_EVERY_S)
        self._chores = Chores()
        self._stall = Interval(2 * RENEW_EVERY_S)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for worker in self.workers:
            worker.stop()
        # Without the database, their leases lapse instead.
        with suppress(DatabaseError):
            sweep.release_workers([*self._dead, *self._replaced, *self._names()], blameless=True)

    def add_worker(self, queue: str) -> None:
        self.workers.append(WorkerProcess(queue))

    def ready_queues(self) -> set[str]:
        ready = Worker.objects.alive().filter(name__in=self._names())
        return set(ready.values_list("queue", flat=True))

    def tick(self) -> None:
        time.sleep(TICK_S)
        self.workers = [self._revived(worker) for worker in self.workers]
        try:
            self._keep_books()
        except DatabaseError as error:
            logger.warning("The database cannot be reached: %s", error)
            connection.close()
            time.sleep(1)

    def _names(self) -> list[str]:
        return [worker.name for worker in self.workers]

    def _revived(self, worker: WorkerProcess) -> WorkerProcess:
        if not worker.may_restart:
            return worker
        logger.warning("The %s worker ended (%s)", worker.queue, worker.process.returncode)
        self._dead.add(worker.name)
        return WorkerProcess(worker.queue)

    def _keep_books(self) -> None:
        if self._dead:
            sweep.release_workers(self._dead)
            self._dead.clear()
        if self._renewal.is_over:
            self._renew()
        if self._inspection.due():
            self._inspect()
        if self._tidying.due():
            self._chores.start()

    def _renew(self) -> None:
        sweep.renew_leases(self._names())
        # Whatever held up this renewal held up other supervisors' too. Let them catch up first.
        if not self._stall.is_over:
            sweep.requeue_lapsed()
        self._renewal.restart()
        self._stall.restart()
        self._on_renewal()

    def _inspect(self) -> None:
        held = {job.worker: job for job in Job.objects.filter(worker__in=self._names())}
        for worker in self.workers:
            if worker.name in held and self._must_stop(held[worker.name]):
                worker.stop()
        idle = {worker.queue for worker in self.workers if worker.name not in held}
        for queue in idle & self.ready_queues():
            # Its message was lost or went to a busy worker, or its pause has just ended.
            if next_job_id(queue) is not None:
                wake_worker(queue)
        if not held:
            self._unwanted.clear()
        self._replace_large(busy=held)

    def _replace_large(self, busy: Container[str]) -> None:
        """Allocators keep much of what a large job frees, and a new copy of a worker is cheap."""
        if self._replaced:
            # Only now, so that the queue is never seen to have no worker.
            sweep.release_workers(self._replaced, blameless=True)
            self._replaced.clear()
        for index, worker in enumerate(self.workers):
            if worker.name in busy:
                worker.rest = Interval(REST_S)
            elif worker.rests_too_large():
                worker.stop()
                self._replaced.append(worker.name)
                self.workers[index] = WorkerProcess(worker.queue)

    def _must_stop(self, job: Job) -> bool:
        if job.state != Job.State.RUNNING or job.started_at is None:
            grace = self._unwanted.setdefault((job.pk, job.attempt), Interval(CANCEL_GRACE_S))
            return grace.is_over
        deadline_s = settings.JOB_DEADLINES_S[job.queue]
        overdue = (timezone.now() - job.started_at).total_seconds() > deadline_s
        message = TOO_SLOW.format(minutes=deadline_s / 60)
        return overdue and refuse(job, Refusal("too_slow", message))
