"""The installation's users. Like a load balancer, they go to the other machine when one fails."""

import itertools
import json
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import httpx
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from benchmarks.fleet.files import Case
from benchmarks.fleet.services import PATIENCE_S

TRY_AGAIN = (429, 503)


class Api:
    def __init__(self, urls: list[str], tokens: dict[int, str]):
        self.tokens = tokens
        self.client = httpx.Client(timeout=120)
        # By status, and "none" where the connection broke.
        self.answers: Counter[int | str] = Counter()
        self._urls = itertools.cycle(urls)

    def once(self, project: int, method: str, path: str, **options: Any) -> httpx.Response | None:
        url = f"{next(self._urls)}/api/v1/projects/{project}/{path}"
        headers = {"Authorization": f"Bearer {self.tokens[project]}"}
        try:
            response = self.client.request(method, url, headers=headers, **options)
        except httpx.TransportError:
            self.answers["none"] += 1
            return None
        self.answers[response.status_code] += 1
        if response.is_client_error and response.status_code not in TRY_AGAIN:
            raise RuntimeError(f"{method} {path} was refused: {response.text}")
        return response if response.is_success else None

    def request(self, project: int, method: str, path: str, **options: Any) -> httpx.Response:
        return _patiently(lambda: self.once(project, method, path, **options))

    def send(self, project: int, name: str, case: Case) -> int:
        """Both requests may be repeated, since the same content is recognised."""
        file = (f"{name}.{case.suffix}", case.content)
        upload = self.request(project, "POST", "uploads/", files={"file": file}).json()["id"]
        body = {"files": [{"upload": upload}], "method": case.method, "settings": case.settings}
        body["accept_proposals"] = True
        return self.request(project, "POST", "submissions/", json=body).json()["id"]

    def draft_report(self, project: int, title: str, tests: list[int]) -> int:
        """A second request would make a second report, so it first looks whether one was made."""

        def attempt() -> int | None:
            body = {"kind": "test", "tests": tests, "title": title}
            if response := self.once(project, "POST", "reports/", json=body):
                return response.json()["id"]
            time.sleep(1)
            made = self.request(project, "GET", "reports/", params={"page_size": 1000}).json()
            return next((it["id"] for it in made["results"] if it["title"] == title), None)

        return _patiently(attempt)


def _patiently(attempt: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + PATIENCE_S
    while (result := attempt()) is None:
        if time.monotonic() > deadline:
            raise RuntimeError(f"Neither web machine gave an answer in {PATIENCE_S} s.")
        time.sleep(0.2)
    return result


class Viewer:
    """An open page on one web machine. It counts how often it hears of each job's success."""

    def __init__(self, url: str, project: int, token: str):
        self.project = project
        self.successes: Counter[int] = Counter()
        self.is_open = True
        self._address = f"{url.replace('http', 'ws')}/ws/projects/{project}/"
        self._headers = {"Authorization": f"Bearer {token}"}
        self._last = 0
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while self.is_open:
            address = f"{self._address}?after={self._last}"
            with (
                suppress(OSError, WebSocketException),
                connect(address, additional_headers=self._headers, proxy=None) as socket,
            ):
                for message in socket:
                    self._hear(json.loads(message))
            time.sleep(0.5)

    def _hear(self, batch: dict[str, Any]) -> None:
        self._last = batch["last"]
        jobs = [event["data"] for event in batch["events"] if event["topic"] == "job"]
        self.successes.update(job["id"] for job in jobs if job["state"] == "succeeded")
