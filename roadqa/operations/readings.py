"""The figures that the status page and the metrics both rest on."""

from dataclasses import dataclass
from datetime import datetime

from roadqa.accounts.models import Organisation
from roadqa.operations.failures import FailureCounts, failure_counts
from roadqa.operations.last_backup import last_backup_at
from roadqa.operations.machines import Machine, machines
from roadqa.operations.probes import OK, UNUSED, Service
from roadqa.operations.services import REDIS, database_and_its_bytes, other_services
from roadqa.operations.work import QueueState, queue_states
from roadqa.uploads.quotas import usages_of


@dataclass(frozen=True)
class OrganisationUsage:
    id: int
    name: str
    used_bytes: int
    quota_bytes: int | None
    is_nearly_full: bool


@dataclass(frozen=True)
class InDatabase:
    database: Service
    database_bytes: int
    queues: list[QueueState]
    organisations: list[OrganisationUsage]
    failures: FailureCounts
    last_backup_at: datetime | None

    @property
    def used_bytes(self) -> int:
        return sum(it.used_bytes for it in self.organisations)


@dataclass(frozen=True)
class Around:
    services: list[Service]
    machines: list[Machine]
    can_share: bool


def read_database() -> InDatabase:
    database, size = database_and_its_bytes()
    return InDatabase(database, size, queue_states(), _usages(), failure_counts(), last_backup_at())


def look_around() -> Around:
    """Needs no database."""
    services = other_services()
    can_share = all(it.state in (OK, UNUSED) for it in services if it.name == REDIS)
    return Around(services, machines(can_share=can_share), can_share)


def _usages() -> list[OrganisationUsage]:
    names = dict(Organisation.objects.values_list("pk", "name"))
    found = [
        OrganisationUsage(pk, names[pk], usage.used_bytes, usage.quota_bytes, usage.is_nearly_full)
        for pk, usage in usages_of(list(names)).items()
    ]
    return sorted(found, key=lambda it: (-it.used_bytes, it.name))
