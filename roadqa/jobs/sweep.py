"""Leases, and putting right what dead workers leave behind."""

import hashlib
import os
import secrets
import socket
from collections.abc import Collection
from datetime import timedelta
from functools import cache
from pathlib import Path

import psutil
from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from roadqa.jobs.context import refuse, this_attempt
from roadqa.jobs.models import LEASE, MAX_ATTEMPTS, WORKER_LEASE, Job, Worker
from roadqa.jobs.outcomes import note_outcome, run_time_s
from roadqa.jobs.queue import requeue
from workers.refusals import Refusal

WORKER_LOST = (
    f"The server stopped {MAX_ATTEMPTS} times while working on this, most likely for lack of "
    "memory. Your files are kept. Split the file into smaller parts, or ask your administrator."
)


def new_worker_name() -> str:
    """Names the supervising process too, so that its successor can tell that it has gone."""
    return f"{_this_host()}{os.getpid()}/{secrets.token_hex(4)}"


@cache
def _this_host() -> str:
    """Machines and containers may share a name. A process id means something only within one."""
    boot = Path("/proc/sys/kernel/random/boot_id").read_text()
    process_ids = Path("/proc/self/ns/pid").stat().st_ino
    space = hashlib.sha256(f"{boot}{process_ids}".encode()).hexdigest()[:8]
    return f"{socket.gethostname()[:64]}/{space}/"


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
    Worker.objects.filter(name__in=workers).update(lease_until=Now() + WORKER_LEASE)
    held = list(_running().filter(worker__in=workers).values_list("pk", flat=True))
    Job.objects.filter(pk__in=held).update(lease_until=Now() + LEASE)


@transaction.atomic
def release_workers(workers: Collection[str], *, blameless: bool = False) -> None:
    """For workers known to be dead. A planned stop is `blameless`: it uses up no attempt."""
    Worker.objects.filter(name__in=workers).update(lease_until=Now())
    held = Job.objects.filter(worker__in=workers)
    if blameless:
        held.filter(state=Job.State.RUNNING).update(attempts_left=F("attempts_left") + 1)
    for job in held.filter(state=Job.State.RUNNING):
        _abandon(job)
    held.update(worker="")


@transaction.atomic
def requeue_lapsed() -> None:
    for job in _running().filter(lease_until__lt=Now()):
        _abandon(job)


def _abandon(job: Job) -> None:
    duration_s = run_time_s(job)
    if job.attempts_left <= 0:
        refuse(job, Refusal("worker_lost", WORKER_LOST))
    elif requeue(job, this_attempt(job), worker=""):
        note_outcome(job, "abandoned", duration_s)


def prune_workers() -> None:
    Worker.objects.filter(lease_until__lt=Now() - timedelta(days=7)).delete()
