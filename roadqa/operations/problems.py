"""What is wrong, and what to do about it. deploy/alerts.yml has the same thresholds."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.template.defaultfilters import filesizeformat, pluralize
from django.utils import timezone

from roadqa.operations.machines import Machine
from roadqa.operations.probes import DOWN
from roadqa.operations.readings import Around, InDatabase
from roadqa.operations.services import BUCKET, MAIL, REDIS
from roadqa.operations.templatetags.spans import span
from roadqa.operations.work import QueueState

ERROR, WARNING = "error", "warning"
LOW_DISK_BYTES = 5 * 1024**3
BACKUP_DUE = timedelta(hours=48)
LONG_WAITS_S = {"quick": 300, "live": 300, "batch": 6 * 3600, "training": 48 * 3600}
WITHOUT_A_WORKER = {
    "quick": "New files are not analysed",
    "batch": "Long analyses wait",
    "training": "Models are not trained",
    "live": "Streams show nothing new",
}
WHEN_DOWN = {
    REDIS: (
        ERROR,
        "Redis is not answering",
        "New jobs wait, and none is lost. Start Redis, or check REDIS_URL.",
    ),
    BUCKET: (
        ERROR,
        "The bucket is not answering",
        "Files cannot be sent or opened, and jobs wait. Start its server, or check STORAGE_URL.",
    ),
    MAIL: (
        WARNING,
        "The mail server cannot be used",
        "Invitations and notices are not sent. Check the server and EMAIL_URL.",
    ),
}


@dataclass(frozen=True)
class Concern:
    code: str
    severity: str
    summary: str
    remedy: str


def problems_of(held: InDatabase, around: Around) -> list[Concern]:
    """The worst first, and causes before their effects."""
    found = [
        *(
            Concern(f"{s.name}_down", *WHEN_DOWN[s.name])
            for s in around.services
            if s.state == DOWN
        ),
        *(problem for machine in around.machines for problem in _of_disk(machine)),
        *(problem for queue in held.queues for problem in _of_queue(queue)),
        *_of_failures(held.failures.faults_last_day),
        *_of_quotas(held),
        *_of_backup(held),
    ]
    return sorted(found, key=lambda problem: problem.severity != ERROR)


def verdict_on(problems: list[Concern]) -> str:
    if not problems:
        return "Everything is working."
    more = len(problems) - 1
    others = f", and {more} more {pluralize(more, 'thing needs,things need')} attention"
    return f"{problems[0].summary}{others if more else ''}."


def _of_disk(machine: Machine) -> Iterator[Concern]:
    remedy = "Free some space on the disk of its data folder, or make that disk larger."
    if machine.free_bytes <= settings.DISK_RESERVE_BYTES:
        summary = f"The disk of {machine.host} is full"
        yield Concern("disk_full", ERROR, summary, f"New files are refused. {remedy}")
    elif machine.free_bytes < LOW_DISK_BYTES:
        summary = f"The disk of {machine.host} has {filesizeformat(machine.free_bytes)} left"
        yield Concern("disk_low", WARNING, summary, remedy)


def _of_queue(queue: QueueState) -> Iterator[Concern]:
    name = queue.name
    if not queue.workers:
        severity = ERROR if queue.waiting or name == "quick" else WARNING
        remedy = f"{WITHOUT_A_WORKER[name]}. Start one with: roadqa worker --queue {name}"
        yield Concern("no_worker", severity, f"The {name} queue has no worker", remedy)
    elif queue.oldest_wait_s > LONG_WAITS_S[name]:
        summary = f"A job has waited {span(queue.oldest_wait_s)} on the {name} queue"
        remedy = f"If its workers are all busy, add one with: roadqa worker --queue {name}"
        yield Concern("long_wait", WARNING, summary, remedy)
    for postponed in queue.postponed:
        summary = f"{_jobs(postponed.jobs)} on the {name} queue had to be put off"
        remedy = (
            f"{postponed.cause} for its workers. Jobs go on by themselves once that is put right."
        )
        yield Concern("postponed", WARNING, summary, remedy)


def _of_failures(count: int) -> Iterator[Concern]:
    if count:
        summary = f"{_jobs(count)} failed in the last 24 hours"
        remedy = "Put right the cause that is given under Failed jobs, then run each again."
        yield Concern("failed_jobs", WARNING, summary, remedy)


def _of_quotas(held: InDatabase) -> Iterator[Concern]:
    for it in held.organisations:
        if it.is_nearly_full:
            share = "all" if it.used_bytes >= (it.quota_bytes or 0) else "nearly all"
            remedy = "Files that do not fit are refused. Choose its name under Storage to raise it."
            yield Concern("quota", WARNING, f"{it.name} has used {share} of its quota", remedy)


def _of_backup(held: InDatabase) -> Iterator[Concern]:
    remedy = "Run this every night, and keep the file on another machine: roadqa backup --out FILE"
    if held.last_backup_at is None:
        if held.used_bytes:
            yield Concern("no_backup", WARNING, "No backup has been recorded", remedy)
    elif (age := timezone.now() - held.last_backup_at) > BACKUP_DUE:
        summary = f"The last backup was {span(age.total_seconds())} ago"
        yield Concern("old_backup", WARNING, summary, remedy)


def _jobs(count: int) -> str:
    return f"{count:,} job{pluralize(count)}"
