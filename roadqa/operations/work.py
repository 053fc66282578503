"""The workers and their queues, from the database alone."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta

from django.db.models import Count, F, Max, Min, Q
from django.db.models.functions import Now
from django.utils import timezone

from roadqa.jobs.models import WORKER_LEASE, Job, Worker
from roadqa.jobs.outcomes import run_time_s
from roadqa.web.outages import trouble_with


@dataclass(frozen=True)
class Doing:
    job: int
    kind: str
    organisation: str
    progress: float
    running_s: float


@dataclass(frozen=True)
class WorkerState:
    host: str
    queue: str
    device: str
    last_seen_s: float
    doing: Doing | None


@dataclass(frozen=True)
class Postponed:
    jobs: int
    cause: str


@dataclass
class QueueState:
    name: str
    workers: int
    # None if it has had no worker for a week.
    worker_last_seen_s: float | None
    waiting: int = 0
    running: int = 0
    oldest_wait_s: float = 0.0
    postponed: list[Postponed] = field(default_factory=list)


def worker_states() -> list[WorkerState]:
    running = Job.objects.filter(state=Job.State.RUNNING).select_related("project__organisation")
    doing = {job.worker: _doing(job) for job in running.defer("payload")}
    alive = Worker.objects.alive().annotate(left=F("lease_until") - Now()).order_by("name")
    states = [
        WorkerState(it.host, it.queue, it.device, _seen_s(it.left), doing.get(it.name))
        for it in alive
    ]
    return sorted(states, key=lambda it: (it.host, Job.Queue.values.index(it.queue)))


def _doing(job: Job) -> Doing:
    return Doing(job.pk, job.kind, job.project.organisation.name, job.progress, run_time_s(job))


def _seen_s(lease_left: timedelta) -> float:
    return max(0.0, (WORKER_LEASE - lease_left).total_seconds())


def queue_states() -> list[QueueState]:
    queues = _with_their_workers()
    active = Job.objects.filter(state__in=Job.ACTIVE_STATES).order_by()
    groups = active.values("queue", "state", "waits_for").annotate(
        jobs=Count("pk"), since=Min("sent_at"), postponed=Count("pk", filter=Q(outages__gt=0))
    )
    for group in groups:
        queue = queues[group["queue"]]
        if group["state"] == Job.State.RUNNING:
            queue.running += group["jobs"]
            continue
        queue.waiting += group["jobs"]
        wait_s = (timezone.now() - group["since"]).total_seconds()
        queue.oldest_wait_s = max(queue.oldest_wait_s, wait_s)
        if group["postponed"] and group["waits_for"]:
            queue.postponed.append(Postponed(group["postponed"], trouble_with(group["waits_for"])))
    return list(queues.values())


def _with_their_workers() -> dict[str, QueueState]:
    alive = Counter(Worker.objects.alive().values_list("queue", flat=True))
    leases = Worker.objects.values_list("queue").annotate(left=Max("lease_until") - Now())
    seen_s = {queue: _seen_s(left) for queue, left in leases}
    return {name: QueueState(name, alive[name], seen_s.get(name)) for name in Job.Queue.values}
