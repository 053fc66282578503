"""Two web machines and two worker machines on the servers, sharing no folder."""

import json
import os
import secrets
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import httpx
import psutil
import psycopg

from benchmarks.fleet.services import (
    Cable,
    Service,
    bucket_url,
    free_port,
    postgresql,
    redis_server,
)
from tests.fixtures.server import CHECKOUT, INSTALLATION_VARIABLES

ROADQA = [sys.executable, "-m", "roadqa"]
ORGANISATIONS = 4
PEOPLE = f"""
import json
from roadqa.cli.installation import setup_django
setup_django(None)
from roadqa.accounts.models import Organisation, User
from roadqa.accounts.tokens import issue_token

tokens = []
for number in range({ORGANISATIONS}):
    agency = Organisation.objects.create(name=f"Agency {{number}}")
    user = User.objects.create(email=f"manager-{{number}}@example.org", name="Manager")
    agency.memberships.create(user=user, is_owner=True)
    project = agency.projects.create(name="Ring road")
    project.roles.create(user=user, role="manager")
    tokens.append([project.pk, issue_token(user, "Trial")])
print(json.dumps(tokens))
"""


class Installation:
    def __init__(self, folder: Path, stack: ExitStack):
        self.folder = folder
        # PostgreSQL may run as another user.
        folder.chmod(0o711)
        self.storage = Cable(stack.enter_context(bucket_url()))
        self.postgresql, self.database_url = postgresql(folder, stack)
        self.redis, redis_url = redis_server(folder, stack)
        self.variables = {
            **{k: v for k, v in os.environ.items() if not k.startswith(INSTALLATION_VARIABLES)},
            "PYTHONPATH": str(CHECKOUT),
            "DJANGO_SETTINGS_MODULE": "roadqa.settings",
            "AWS_EC2_METADATA_DISABLED": "true",
            "OMP_NUM_THREADS": "1",
            "DATABASE_URL": self.database_url,
            "REDIS_URL": redis_url,
            "STORAGE_URL": self.storage.url,
            "ROADQA_SECRET_KEY": secrets.token_urlsafe(50),
        }
        self.urls = [f"http://127.0.0.1:{free_port()}" for _ in range(2)]
        self.webs = [self._web(number, url) for number, url in enumerate(self.urls)]
        self.workers = [self._worker(number) for number in range(2)]
        # All at once, on an empty database, so that they race to migrate it.
        for machine in self.machines:
            stack.callback(machine.kill)
            machine.launch()
        for machine in self.machines:
            machine.wait()
        self.tokens = dict(json.loads(self.run(sys.executable, "-c", PEOPLE).stdout))

    @property
    def machines(self) -> list[Service]:
        return [*self.webs, *self.workers]

    def run(self, *command: str, **changed: str) -> subprocess.CompletedProcess[str]:
        """On one more machine."""
        variables = self._variables_of("other") | changed
        return subprocess.run(command, env=variables, capture_output=True, text=True, timeout=240)

    def rows(self, query: str, *values: Any) -> list[tuple[Any, ...]]:
        with psycopg.connect(self.database_url) as connection:
            return connection.execute(query, values or None).fetchall()

    def worker_process(self) -> psutil.Process:
        """One that has a job, if any has."""
        query = "SELECT name FROM jobs_worker w WHERE lease_until > now() ORDER BY EXISTS "
        query += "(SELECT FROM jobs_job WHERE worker = w.name) DESC"
        processes = [process for machine in self.workers for process in machine.family()]
        for (name,) in self.rows(query):
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    if name in " ".join(process.cmdline()):
                        return process
        raise RuntimeError("No worker is running.")

    def _variables_of(self, name: str) -> dict[str, str]:
        return self.variables | {"ROADQA_DATA": str(self.folder / name)}

    def _machine(self, name: str, arguments: list[str], is_ready: Any) -> Service:
        log = self.folder / f"{name}.log"
        return Service(log, [*ROADQA, *arguments], is_ready, env=self._variables_of(name))

    def _web(self, number: int, url: str) -> Service:
        def is_ready() -> bool:
            with suppress(httpx.TransportError):
                return httpx.get(f"{url}/healthz").is_success
            return False

        return self._machine(f"web-{number}", ["web", "--port", url.rpartition(":")[2]], is_ready)

    def _worker(self, number: int) -> Service:
        def is_ready() -> bool:
            return machine.log.read_text().count("Working on") >= machine.starts

        arguments = ["worker", "--queue", "quick", "--queue", "batch"]
        machine = self._machine(f"worker-{number}", arguments, is_ready)
        return machine
