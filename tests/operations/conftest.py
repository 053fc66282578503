import json
import logging
import socket

import pytest
from django.utils import timezone

from roadqa.jobs.models import WORKER_LEASE, Job, Worker
from roadqa.web.logs import JsonLines, WithoutPaths


@pytest.fixture
def workers(db):
    until = timezone.now() + WORKER_LEASE
    for queue in Job.Queue.values:
        Worker.objects.create(name=f"rack-1/a/1/{queue}", queue=queue, lease_until=until)


@pytest.fixture
def closed_port():
    """Held by the test, and not listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


class Kept(logging.Handler):
    def __init__(self):
        super().__init__()
        self.lines = []
        self.setFormatter(JsonLines())
        self.addFilter(WithoutPaths())

    def emit(self, record):
        self.lines.append(self.format(record))

    def of(self, logger):
        return [it for it in map(json.loads, self.lines) if it["logger"] == logger]


@pytest.fixture
def log(caplog):
    caplog.set_level(logging.INFO, "roadqa")
    logging.root.addHandler(kept := Kept())
    yield kept
    logging.root.removeHandler(kept)


@pytest.fixture
def committed(django_capture_on_commit_callbacks, monkeypatch):
    monkeypatch.setattr("roadqa.jobs.queue.wake_worker", lambda queue: None)
    return lambda: django_capture_on_commit_callbacks(execute=True)
