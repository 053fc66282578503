"""Sends the work in batches, and kills something in the middle of each."""

import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import numpy as np

from benchmarks.fleet import checks
from benchmarks.fleet.files import MAKERS, Case
from benchmarks.fleet.installation import Installation
from benchmarks.fleet.people import Api, Viewer
from benchmarks.fleet.services import PATIENCE_S, Cable, Service
from tests.fixtures.server import wait_until

MIX = {
    "profile": 30,
    "scan": 20,
    "readings": 20,
    "survey": 12,
    "drive": 12,
    "report": 4,
    "photo": 2,
}
VICTIMS = ("worker process", "worker machine", "web machine", "Redis", "PostgreSQL", "storage")
SENDERS = 4
DOWN_S = (0.5, 3.0)
# Longer than a lease, and than a request waits for the database.
LONG_DOWN_S = 17.0


class Trial:
    def __init__(self, servers: Installation, seed: int, say: Callable[[str], None] = print):
        self.servers, self.say = servers, say
        self.rng = np.random.default_rng(seed)
        self.api = Api(servers.urls, servers.tokens)
        self.projects = list(servers.tokens)
        self.viewers = [
            Viewer(url, project, servers.tokens[project])
            for url, project in zip(servers.urls, self.projects, strict=False)
        ]
        self.cases: dict[int, Case] = {}
        self.reports: set[int] = set()
        self.kills: Counter[str] = Counter()
        self._tests: dict[int, list[int]] = {}

    def run(self, jobs: int, rounds: int, mix: dict[str, int] = MIX, long: bool = True) -> None:
        """With `long`, the last outages of PostgreSQL and the storage outlast every retry."""
        self._send_first_files()
        victims = [str(each) for _ in range(rounds) for each in self.rng.permutation(VICTIMS)]
        batches = np.array_split(self._kinds(jobs - len(self.cases), mix), len(victims))
        with ThreadPoolExecutor(SENDERS) as senders:
            for victim, kinds in zip(victims, batches, strict=True):
                sending = [senders.submit(self._sending(str(kind))) for kind in kinds]
                self._wait_for_the_middle(sending)
                self.kills[victim] += 1
                is_long = long and self.kills[victim] == rounds and victim in VICTIMS[-2:]
                self._kill(victim, LONG_DOWN_S if is_long else self.rng.uniform(*DOWN_S))
                for each in sending:
                    each.result()
                self._wait_for_jobs(at_most=len(kinds))
        self._wait_for_jobs(at_most=0)

    def faults(self) -> list[str]:
        with suppress(AssertionError):
            wait_until(lambda: not any(checks.of_viewers(self.servers, self.viewers)), 20)
        for viewer in self.viewers:
            viewer.is_open = False
        return [
            *checks.of_jobs(self.servers, set(self.cases), len(self.reports)),
            *checks.of_results(self.servers, self.cases),
            *checks.of_reports(self.servers, self.api, self.reports),
            *checks.of_viewers(self.servers, self.viewers),
            *checks.of_answers(self.api),
        ]

    def _send_first_files(self) -> None:
        """So that each project has tests to report on."""
        for project in self.projects:
            self._send(project, "first", MAKERS["readings"](self.rng))
        self._wait_for_jobs(at_most=0)
        query = "SELECT project_id, array_agg(id) FROM results_test GROUP BY 1"
        self._tests = dict(self.servers.rows(query))

    def _kinds(self, count: int, mix: dict[str, int]) -> np.ndarray:
        """Every kind at least once."""
        shares = np.array(list(mix.values())) / sum(mix.values())
        drawn = self.rng.choice(list(mix), count - len(mix), p=shares)
        return self.rng.permutation([*mix, *drawn])

    def _sending(self, kind: str) -> Callable[[], None]:
        project, name = int(self.rng.choice(self.projects)), f"{kind}-{self.rng.bytes(4).hex()}"
        if kind == "report":
            return partial(self._report, project, name)
        return partial(self._send, project, name, MAKERS[kind](self.rng))

    def _send(self, project: int, name: str, case: Case) -> None:
        self.cases[self.api.send(project, name, case)] = case

    def _report(self, project: int, title: str) -> None:
        self.reports.add(self.api.draft_report(project, title, self._tests[project]))

    def _wait_for_the_middle(self, sending: list[Future[None]]) -> None:
        """Until requests are under way and a job is running, so that the kill hits something."""
        sending[int(self.rng.uniform(0, 0.5) * len(sending))].result()
        while not (self._count("running") or all(each.done() for each in sending)):
            time.sleep(0.01)

    def _kill(self, victim: str, down_s: float) -> None:
        self.say(f"{len(self.cases) + len(self.reports):5} sent: {victim} down, {down_s:.1f} s")
        if victim == "worker process":
            self.servers.worker_process().kill()
            return
        service = self._service(victim)
        service.kill()
        time.sleep(down_s)
        service.start()

    def _service(self, victim: str) -> Service | Cable:
        servers, turn = self.servers, self.kills[victim] % 2
        return {
            "worker machine": servers.workers[turn],
            "web machine": servers.webs[turn],
            "Redis": servers.redis,
            "PostgreSQL": servers.postgresql,
            "storage": servers.storage,
        }[victim]

    def _count(self, *states: str) -> int:
        query = "SELECT count(*) FROM jobs_job WHERE state = ANY(%s)"
        return self.servers.rows(query, list(states))[0][0]

    def _wait_for_jobs(self, at_most: int) -> None:
        """Jobs that never end are left for the checks to name."""
        deadline = time.monotonic() + PATIENCE_S
        while self._count("queued", "running") > at_most and time.monotonic() < deadline:
            time.sleep(0.25)
