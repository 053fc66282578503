"""Leases, and putting right what dead workers and lost messages leave behind."""

import os
import secrets
import socket
from collections.abc import Collection
from datetime import timedelta

import psutil
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from roadqa.jobs.context import refuse, this_attempt
from roadqa.jobs.models import LEASE, MAX_ATTEMPTS, WORKER_LEASE, Job, Worker
from roadqa.jobs.queue import requeue, send
from workers.refusals import Refusal

RESEND_AFTER = timedelta(seconds=3)
RESENT_AT_ONCE = 20
WORKER_LOST = (
    f"The server stopped {MAX_ATTEMPTS} times while working on this, most likely for lack of "
    "memory. Your files are kept. Split the file into smaller parts, or ask your administrator."
)


def new_worker_name() -> str:
    """Names the supervising process too, so that its successor can tell that it has gone."""
    return f"{_this_host()}{os.getpid()}/{secrets.token_hex(4)}"


def _this_host() -> str:
    return f"{socket.gethostname()[:64]}/"


def orphaned_workers() -> list[str]:
    here = Worker.objects.alive().filter(name__startswith=_this_host())
    names = here.values_list("name", flat=True)
    return [name for name in names if not psutil.pid_exists(int(name.split("/")[-2]))]


def _running() -> QuerySet[Job]:
    """A locked row is storing its results. Waiting for it would let other leases lapse."""
    running = Job.objects.filter(state=Job.State.RUNNING)
    return running.select_for_update(skip_locked=True, no_key=True)


@transaction.atomic
def renew_leases(workers: Collection[str]) -> None:
    now = timezone.now()
    Worker.objects.filter(name__in=workers).update(lease_until=now + WORKER_LEASE)
    held = list(_running().filter(worker__in=workers).values_list("pk", flat=True))
    Job.objects.filter(pk__in=held).update(lease_until=now + LEASE)


@transaction.atomic
def release_workers(workers: Collection[str], *, blameless: bool = False) -> None:
    """For workers known to be dead. A planned stop is `blameless`: it uses up no attempt."""
    Worker.objects.filter(name__in=workers).update(lease_until=timezone.now())
    held = Job.objects.filter(worker__in=workers)
    if blameless:
        held.filter(state=Job.State.RUNNING).update(attempts_left=F("attempts_left") + 1)
    for job in held.filter(state=Job.State.RUNNING):
        _abandon(job)
    held.update(worker="")


@transaction.atomic
def requeue_lapsed() -> None:
    for job in _running().filter(lease_until__lt=timezone.now()):
        _abandon(job)


def _abandon(job: Job) -> None:
    if job.attempts_left > 0:
        requeue(job, this_attempt(job), worker="")
    else:
        refuse(job, Refusal("worker_lost", WORKER_LOST))


def resend_waiting(queue: str) -> None:
    """For a queue with an idle worker, where a job that still waits has lost its message."""
    now = timezone.now()
    waiting = Job.objects.filter(queue=queue, state=Job.State.QUEUED)
    for job in waiting.filter(sent_at__lt=now - RESEND_AFTER).order_by("pk")[:RESENT_AT_ONCE]:
        waiting.filter(pk=job.pk).update(sent_at=now)
        if not send(job):
            return


def prune_workers() -> None:
    Worker.objects.filter(lease_until__lt=timezone.now() - timedelta(days=7)).delete()
