"""Processes that the trial starts on loopback, kills and starts again."""

import os
import secrets
import shutil
import socket
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil
import psycopg
import redis

from tests.fixtures.server import CHECKOUT, has_ended, wait_until

PATIENCE_S = 240


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as held:
        return held.getsockname()[1]


class Service:
    def __init__(self, log: Path, command: list[Any], is_ready: Callable[[], Any], **options: Any):
        self.log, self.command, self.is_ready, self.options = log, command, is_ready, options
        self.process: subprocess.Popen[bytes] | None = None
        self.starts = 0

    def launch(self) -> None:
        self.starts += 1
        with self.log.open("a") as log:
            command = list(map(str, self.command))
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **self.options)

    def wait(self) -> None:
        wait_until(self._has_started, PATIENCE_S)

    def start(self) -> None:
        self.launch()
        self.wait()

    def _has_started(self) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError(f"{self.log.stem} ended:\n{self.log.read_text()[-3000:]}")
        with suppress(OSError, psycopg.OperationalError, redis.RedisError):
            return bool(self.is_ready())
        return False

    def family(self) -> list[psutil.Process]:
        with suppress(psutil.NoSuchProcess):
            if self.process is not None and self.process.poll() is None:
                first = psutil.Process(self.process.pid)
                return [first, *first.children(recursive=True)]
        return []

    def kill(self) -> None:
        """`kill -9` of all its processes, as when a machine stops."""
        family = self.family()
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        if family:
            self.process.wait()
            wait_until(lambda: all(map(has_ended, family)))


def postgresql(folder: Path, stack: ExitStack) -> tuple[Service, str]:
    """With `fsync` on, and set up as docs/servers.md says: RoadQA's role is no superuser."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda it: float(it.parent.name))
    home, port, password = folder / "postgresql", free_port(), secrets.token_hex()
    home.mkdir(mode=0o700)
    options: dict[str, Any] = {"cwd": home}
    if os.geteuid() == 0:
        shutil.chown(home, "postgres")
        options["user"] = "postgres"
    initdb = [programs / "initdb", "-D", "data", "-U", "postgres", "-E", "UTF8", "--no-sync"]
    initdb += ["--locale", "C.UTF-8", "--auth-local", "trust", "--auth-host", "scram-sha-256"]
    subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **options)
    as_owner = f"host={home} port={port} user=postgres"
    command = [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", home]
    server = Service(
        folder / "postgresql.log", command, lambda: not psycopg.connect(as_owner).close(), **options
    )
    stack.callback(server.kill)
    server.start()
    with psycopg.connect(as_owner, autocommit=True) as owner:
        owner.execute(f"CREATE ROLE roadqa LOGIN PASSWORD '{password}'")
        owner.execute("CREATE DATABASE roadqa OWNER roadqa")
    with psycopg.connect(as_owner, dbname="roadqa") as owner:
        owner.execute("CREATE EXTENSION postgis")
    return server, f"postgresql://roadqa:{password}@127.0.0.1:{port}/roadqa"


def redis_server(folder: Path, stack: ExitStack) -> tuple[Service, str]:
    """It keeps nothing, so each kill loses every message."""
    port, password = free_port(), secrets.token_hex()
    url = f"redis://:{password}@127.0.0.1:{port}/0"
    command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--requirepass", password]
    command += ["--save", "", "--dir", folder]
    server = Service(folder / "redis.log", command, lambda: redis.Redis.from_url(url).ping())
    stack.callback(server.kill)
    server.start()
    return server, url


@contextmanager
def bucket_url() -> Iterator[str]:
    """A test run has a SeaweedFS already."""
    if url := os.environ.get("ROADQA_TEST_STORAGE_URL"):
        yield f"{url}/{secrets.token_hex(8)}"
        return
    command = [CHECKOUT / ".ci/with-bucket", "sh", "-c", 'echo "$ROADQA_TEST_STORAGE_URL"; cat']
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        if not (url := server.stdout.readline().decode().strip()):
            raise RuntimeError("SeaweedFS did not start.")
        yield url


class Cable:
    """The way to the bucket. Cutting it is an outage that leaves a shared server running."""

    def __init__(self, url: str):
        parts = urlsplit(url)
        self._far_end = (parts.hostname, parts.port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._ends: set[socket.socket] = set()
        self._is_cut = False
        self.url = url.replace(f":{parts.port}/", f":{self._listener.getsockname()[1]}/")
        threading.Thread(target=self._accept, daemon=True).start()

    def kill(self) -> None:
        self._is_cut = True
        for end in list(self._ends):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def start(self) -> None:
        self._is_cut = False

    def _accept(self) -> None:
        while True:
            near, _ = self._listener.accept()
            if self._is_cut:
                near.close()
                continue
            far = socket.create_connection(self._far_end)
            for ends in ((near, far), (far, near)):
                threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source: socket.socket, target: socket.socket) -> None:
        self._ends.add(source)
        with suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while block := source.recv(1 << 18):
                target.sendall(block)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)
        self._ends.discard(source)
