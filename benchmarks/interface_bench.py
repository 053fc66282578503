"""The installation that interfaces.py times, and its clocks."""

import resource
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import psutil

from tests.fixtures.server import Server

SITE, SITE_M = "Trial road", 100_000
HAS_PROJECTS = "from roadqa.projects.models import Project\nresult = Project.objects.exists()"


@dataclass
class Took:
    wall_s: float = 0.0
    cpu_s: float = 0.0

    def __str__(self) -> str:
        return f"{self.wall_s:6.2f} {self.cpu_s:5.2f}"


class Bench:
    """The API fills the sample project, so that every page has something to show."""

    def __init__(self, server: Server):
        self.server = server
        if not server.django(HAS_PROJECTS):
            server.command("sample").check_returncode()
        made = server.django("from benchmarks.interface_bench import prepare\nresult = prepare()")
        self.project_id, self.browser_project_id, self.token, self.session = made
        self.api = server.api(self.token)
        self.api.base_url = f"{server.url}/api/v1/projects/{self.project_id}/"
        self.api.cookies["sessionid"], self.api.timeout = self.session, 600
        self.supervisor = psutil.Process(server.process.pid)
        self.web = [server.child("roadqa.web.process")]

    @contextmanager
    def timing(self, processes: list[psutil.Process] | None = None) -> Iterator[Took]:
        """CPU time is that of these processes, or the server's, and of commands run meanwhile."""
        counted = self._family if processes is None else processes.copy
        took, cpu_s, began = Took(), _cpu_s(counted()), time.perf_counter()
        yield took
        took.wall_s, took.cpu_s = time.perf_counter() - began, _cpu_s(counted()) - cpu_s

    def _family(self) -> list[psutil.Process]:
        """A worker may be replaced, and its time then passes to the supervisor."""
        return [self.supervisor, *self.supervisor.children()]

    def post(self, address: str, **body: Any) -> dict:
        answer = self.api.post(address, json=body)
        assert answer.is_success, answer.text
        return answer.json()

    def finish(self, job_id: int) -> None:
        while (job := self.api.get(f"jobs/{job_id}/").json())["state"] in ("queued", "running"):
            time.sleep(0.2)
        assert job["state"] == "succeeded", job


def _cpu_s(processes: list[psutil.Process]) -> float:
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def prepare() -> list[Any]:
    """Runs inside the installation."""
    from roadqa.accounts.models import User
    from roadqa.accounts.tokens import issue_token
    from roadqa.projects.models import Project
    from roadqa.surveys.stacks import start_stack
    from tests.fixtures.people import make_user, signed_in
    from tests.fixtures.roads import straight_site

    sample = Project.objects.get(is_sample=True)
    other = sample.organisation.projects.get_or_create(name="Through the browser")[0]
    user = make_user(f"manager-{User.objects.count()}", sample.organisation, is_owner=True)
    for project in (sample, other):
        project.roles.create(user=user, role="manager")
        if not project.sites.filter(name=SITE).exists():
            start_stack(straight_site(project, SITE, SITE_M), "flexible")
    session = signed_in(user).cookies["sessionid"].value
    return [sample.pk, other.pk, issue_token(user, "benchmark"), session]
