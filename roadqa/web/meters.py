"""What this process has done. It counts in memory, and a thread adds that to the shared totals.

So a request waits for no store, and any process can give the whole installation's count.
"""

import json
import logging
import os
import secrets
import shutil
import socket
import threading
import time
from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

from django.conf import settings

from roadqa.web import logs
from roadqa.web.totals import Presence, totals

SHARE_EVERY_S = 1.0
PRESENT_EVERY_S = 10.0
SUM = "sum"

logger = logging.getLogger(__name__)


class Timing(NamedTuple):
    name: str
    bounds_s: tuple[float, ...]


REQUESTS = Timing("requests", (0.025, 0.1, 0.3, 1, 3, 10))
JOBS = Timing("jobs", (0.3, 1, 3, 10, 60, 600, 3600, 6 * 3600))


class Meter:
    def __init__(self) -> None:
        self.open_sockets = 0
        self._name = ""
        self._counting, self._sharing = threading.Lock(), threading.Lock()
        self._new: dict[tuple[str, ...], float] = defaultdict(float)
        self._batch: dict[str, float] = {}
        self._batch_number = 0

    def observe(self, timing: Timing, labels: tuple[str, ...], duration_s: float) -> None:
        place = bisect_left(timing.bounds_s, duration_s)
        bound = str(timing.bounds_s[place]) if place < len(timing.bounds_s) else "inf"
        with self._counting:
            self._new[timing.name, bound, *labels] += 1
            self._new[timing.name, SUM, *labels] += duration_s

    def share(self) -> None:
        """A batch that got no answer goes again under its number, so it is added only once."""
        with self._sharing:
            self._send_batch()
            with self._counting:
                new, self._new = self._new, defaultdict(float)
            self._batch = {json.dumps(key): amount for key, amount in new.items()}
            self._batch_number += 1
            self._send_batch()

    def _send_batch(self) -> None:
        if self._batch:
            totals().add_batch(self.name, self._batch_number, self._batch)
            self._batch = {}

    @property
    def name(self) -> str:
        """Chosen late, since web processes are copies of one that has imported this."""
        self._name = self._name or f"{os.getpid()}-{secrets.token_hex(6)}"
        return self._name

    def presence(self) -> Presence:
        disk = shutil.disk_usage(settings.DATA_DIR)
        host, role = socket.gethostname(), logs.process["role"]
        return Presence(host, role, self.open_sockets, disk.free, disk.total)

    def share_for_ever(self) -> None:
        told_at, told_sockets, is_away = -PRESENT_EVERY_S, 0, False
        while True:
            time.sleep(SHARE_EVERY_S)
            try:
                self.share()
                now, sockets = time.monotonic(), self.open_sockets
                if now - told_at >= PRESENT_EVERY_S or sockets != told_sockets:
                    totals().note_presence(self.name, self.presence())
                    told_at, told_sockets = now, sockets
                is_away = False
            except (totals().faults, OSError) as fault:
                if not is_away:
                    logger.info(
                        "This process keeps its metrics until they can be shared: %s", fault
                    )
                is_away = True


meter = Meter()


def start_as(role: str) -> None:
    """For a process that lasts. Call it after any fork."""
    logs.process["role"] = role
    threading.Thread(target=meter.share_for_ever, name="meter", daemon=True).start()


def shared_counts(timing: Timing) -> dict[tuple[str, ...], dict[str, float]]:
    """For each set of labels: the count under each bound, and the seconds under `SUM`."""
    found: dict[tuple[str, ...], dict[str, float]] = defaultdict(dict)
    for key, amount in totals().amounts().items():
        name, part, *labels = json.loads(key)
        if name == timing.name:
            found[tuple(labels)][part] = amount
    return found
