"""The whole status, as the page and the API both give it."""

import platform
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from importlib.metadata import PackageNotFoundError, version

import django
from django.utils import timezone

from roadqa.accounts.models import User
from roadqa.operations.failures import FailedJob, FailureCounts, faults, refusals
from roadqa.operations.machines import Machine
from roadqa.operations.probes import OK, Service
from roadqa.operations.problems import Concern, problems_of, verdict_on
from roadqa.operations.readings import OrganisationUsage, look_around, read_database
from roadqa.operations.work import QueueState, WorkerState, worker_states


@dataclass(frozen=True)
class Status:
    # "ok", "warning" or "error".
    state: str
    verdict: str
    problems: list[Concern]
    checked_at: datetime
    versions: dict[str, str]
    services: list[Service]
    queues: list[QueueState]
    workers: list[WorkerState]
    machines: list[Machine]
    database_bytes: int
    used_bytes: int
    organisations: list[OrganisationUsage]
    last_backup_at: datetime | None
    failures: FailureCounts
    failed_jobs: list[FailedJob]
    refused_jobs: list[FailedJob]


def status_for(administrator: User) -> Status:
    around, held = look_around(), read_database()
    problems = problems_of(held, around)
    return Status(
        state=problems[0].severity if problems else OK,
        verdict=verdict_on(problems),
        problems=problems,
        checked_at=timezone.now(),
        versions=_versions(),
        services=[held.database, *around.services],
        queues=held.queues,
        workers=worker_states(),
        machines=around.machines,
        database_bytes=held.database_bytes,
        used_bytes=held.used_bytes,
        organisations=held.organisations,
        last_backup_at=held.last_backup_at,
        failures=held.failures,
        failed_jobs=faults(administrator),
        refused_jobs=refusals(administrator),
    )


@cache
def _versions() -> dict[str, str]:
    own = "from a checkout"
    with suppress(PackageNotFoundError):
        own = version("roadqa")
    return {"RoadQA": own, "Python": platform.python_version(), "Django": django.get_version()}
