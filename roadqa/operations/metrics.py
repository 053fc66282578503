"""The whole installation in Prometheus's terms. No label holds an id or anything that was typed."""

from collections.abc import Iterator, Mapping
from itertools import accumulate, product

from django.db import Error as DatabaseError
from prometheus_client import generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from roadqa.jobs.models import Job
from roadqa.jobs.outcomes import OUTCOMES
from roadqa.operations.probes import DOWN, OK
from roadqa.operations.readings import Around, InDatabase, look_around, read_database
from roadqa.operations.services import DATABASE
from roadqa.web.meters import JOBS, REQUESTS, SUM, Timing, meter, shared_counts
from roadqa.web.totals import totals

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
Counts = dict[tuple[str, ...], dict[str, float]]


class Installation(Collector):
    """What cannot be read is left out, since a 0 would be believed."""

    def collect(self) -> Iterator[Metric]:
        around, held = look_around(), _from_database()
        up = {it.name: it.state == OK for it in around.services if it.state in (OK, DOWN)}
        up[DATABASE] = held is not None
        yield _gauges("service_up", "1 if the service answers.", "service", up)
        yield from _of_machines(around)
        if held:
            yield from _of_queues(held)
            yield from _of_records(held)
        if around.can_share:
            yield from _counted()


def exposition() -> bytes:
    return generate_latest(Installation())


def _from_database() -> InDatabase | None:
    try:
        return read_database()
    except DatabaseError:
        return None


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"roadqa_{name}", meaning, value)


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"roadqa_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


def _of_machines(around: Around) -> Iterator[Metric]:
    machines = around.machines
    free = {it.host: it.free_bytes for it in machines}
    yield _gauges("disk_free_bytes", "Free on the disk of the data folder.", "host", free)
    size = {it.host: it.total_bytes for it in machines}
    yield _gauges("disk_size_bytes", "The size of that disk.", "host", size)
    if machines[0].web_processes is not None:
        sockets = sum(it.open_sockets or 0 for it in machines)
        yield _gauge("open_sockets", "Open WebSockets.", sockets)
        processes = sum(it.web_processes or 0 for it in machines)
        yield _gauge("web_processes", "Web processes.", processes)


def _of_queues(held: InDatabase) -> Iterator[Metric]:
    for name, meaning, value_of in (
        ("workers", "Workers that are alive.", lambda it: it.workers),
        ("jobs_waiting", "Jobs that wait.", lambda it: it.waiting),
        ("jobs_running", "Jobs that run.", lambda it: it.running),
        (
            "jobs_postponed",
            "Jobs put off by an outage.",
            lambda it: sum(p.jobs for p in it.postponed),
        ),
        ("oldest_wait_seconds", "The longest wait of a job.", lambda it: it.oldest_wait_s),
    ):
        yield _gauges(name, meaning, "queue", {it.name: value_of(it) for it in held.queues})


def _of_records(held: InDatabase) -> Iterator[Metric]:
    yield _gauge("database_size_bytes", "The size of the database.", held.database_bytes)
    yield _gauge("storage_used_bytes", "Files sent, as quotas count them.", held.used_bytes)
    nearly_full = sum(it.is_nearly_full for it in held.organisations)
    yield _gauge("quotas_nearly_full", "Organisations near or at their quota.", nearly_full)
    backed_up_s = held.last_backup_at.timestamp() if held.last_backup_at else 0
    yield _gauge("last_backup_timestamp_seconds", "The last good backup, or 0.", backed_up_s)


def _counted() -> Iterator[Metric]:
    try:
        meter.share()
        requests, jobs = shared_counts(REQUESTS), shared_counts(JOBS)
    except totals().faults:
        return
    labels = ["route", "status"]
    counted = {key: _count(parts) for key, parts in requests.items()}
    yield _counter("http_requests", "Requests answered.", labels, counted)
    yield _histogram("http_request_duration", "Time to answer.", labels, REQUESTS, requests)
    yield _counter("jobs", "Attempts at jobs that ended.", ["queue", "outcome"], _by_outcome(jobs))
    yield _histogram(
        "job_duration", "Time of an attempt.", ["queue", "kind", "outcome"], JOBS, jobs
    )


def _by_outcome(jobs: Counts) -> dict[tuple[str, ...], float]:
    """Each starts at 0, or `increase` would miss the first failure."""
    found: dict[tuple[str, ...], float] = dict.fromkeys(product(Job.Queue.values, OUTCOMES), 0.0)
    for (queue, _, outcome), parts in jobs.items():
        found[queue, outcome] += _count(parts)
    return found


def _count(parts: dict[str, float]) -> float:
    return sum(amount for part, amount in parts.items() if part != SUM)


def _counter(
    name: str, meaning: str, labels: list[str], values: dict[tuple[str, ...], float]
) -> Metric:
    family = CounterMetricFamily(f"roadqa_{name}", meaning, labels=labels)
    for key, value in sorted(values.items()):
        family.add_metric(key, value)
    return family


def _histogram(
    name: str, meaning: str, labels: list[str], timing: Timing, counts: Counts
) -> Metric:
    family = HistogramMetricFamily(f"roadqa_{name}_seconds", meaning, labels=labels)
    bounds = [str(bound) for bound in timing.bounds_s]
    for key, parts in sorted(counts.items()):
        below = zip(bounds, accumulate(parts.get(bound, 0.0) for bound in bounds), strict=True)
        family.add_metric(key, [*below, ("+Inf", _count(parts))], parts.get(SUM, 0.0))
    return family
