"""The machines that run RoadQA, as their processes have lately reported them."""

from contextlib import suppress
from dataclasses import dataclass

from roadqa.web.meters import meter
from roadqa.web.totals import Presence, totals


@dataclass(frozen=True)
class Machine:
    host: str
    # These two are None while the processes cannot report.
    web_processes: int | None
    open_sockets: int | None
    # Of the disk that holds its data folder.
    free_bytes: int
    total_bytes: int


def machines(*, can_share: bool) -> list[Machine]:
    """While the shared store is away, only this one is known."""
    own, present = meter.presence(), list[Presence]()
    if can_share:
        with suppress(totals().faults):
            totals().note_presence(meter.name, own)
            present = totals().presences()
    if not present:
        return [Machine(own.host, None, None, own.free_bytes, own.total_bytes)]
    hosts = sorted({it.host for it in present})
    return [_machine([it for it in present if it.host == host]) for host in hosts]


def _machine(processes: list[Presence]) -> Machine:
    fullest = min(processes, key=lambda it: it.free_bytes)
    return Machine(
        host=fullest.host,
        web_processes=sum(it.role == "web" for it in processes),
        open_sockets=sum(it.open_sockets for it in processes),
        free_bytes=fullest.free_bytes,
        total_bytes=fullest.total_bytes,
    )
