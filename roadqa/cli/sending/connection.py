"""Requests to a RoadQA server, repeated while it is away."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

import click
import httpx

from workers.refusals import NeedsAnswer, Refusal

Result = TypeVar("Result")

# A server that has never answered is more likely a wrong address than one that is restarting.
FIRST_PATIENCE_S = 3
PATIENCE_S = 120
LONGEST_PAUSE_S = 2
BUSY_STATUSES = (429, 502, 503, 504)
# The last chunk is answered only once the server has hashed the whole file.
TIMEOUT = httpx.Timeout(120, connect=10)


class Unusable(Refusal):
    """No other file would fare better, so the command stops."""


class Answered(Refusal):
    """The server's own refusal of one request."""

    def __init__(self, response: httpx.Response):
        try:
            error = response.json()["error"]
            super().__init__(error["code"], error["message"])
        except (ValueError, KeyError, TypeError):
            message = f"The server answered {response.status_code} {response.reason_phrase}."
            super().__init__("server", message)
        self.status = response.status_code


class Connection:
    def __init__(self, url: str, token: str, project_id: int):
        base = url.strip().rstrip("/").removesuffix("/api/v1")
        try:
            self.client = httpx.Client(
                base_url=f"{base}/api/v1/",
                headers={"Authorization": f"Bearer {token}", "Tus-Resumable": "1.0.0"},
                timeout=TIMEOUT,
            )
        except (httpx.InvalidURL, ValueError) as error:
            raise Unusable("bad_option", f"Check --url and --token: {error}") from error
        if self.client.base_url.scheme not in ("http", "https"):
            raise Unusable("bad_option", f"--url must start with https:// or http://, not {url!r}.")
        self.url = base
        self.project = f"projects/{project_id}/"
        self._patience_s = FIRST_PATIENCE_S

    def once(self, method: str, path: str, **options: Any) -> httpx.Response:
        response = self.client.request(method, path, **options)
        self._patience_s = PATIENCE_S
        while response.status_code == 429 and response.headers.get("Retry-After", "").isdecimal():
            time.sleep(int(response.headers["Retry-After"]))
            response = self.client.request(method, path, **options)
        if response.status_code in BUSY_STATUSES:
            raise httpx.TransportError(Answered(response).message.rstrip("."))
        if response.status_code == httpx.codes.UNAUTHORIZED:
            message = "The server does not accept the token. Make one under Account, API tokens."
            raise Unusable("bad_token", message)
        if response.status_code == httpx.codes.FORBIDDEN:
            refusal = Answered(response)
            raise Unusable(refusal.code, refusal.message)
        if not response.is_success:
            raise Answered(response)
        return response

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """For requests that do no harm when repeated."""
        return self.patiently(lambda: self.once(method, path, **options))

    def patiently(self, attempt: Callable[[], Result]) -> Result:
        first_failure, pause_s = None, 0.1
        while True:
            try:
                return attempt()
            except httpx.TransportError as error:
                if first_failure is None and self._patience_s == PATIENCE_S:
                    click.echo("The server does not answer. Trying again…", err=True)
                first_failure = first_failure or time.monotonic()
                if time.monotonic() - first_failure > self._patience_s:
                    raise self._unreachable(error) from error
            time.sleep(pause_s := min(2 * pause_s, LONGEST_PAUSE_S))

    def _unreachable(self, error: Exception) -> Unusable:
        return Unusable(
            "unreachable",
            f"{self.url} cannot be reached ({error}). Check --url and the network, then run the "
            "command again: it goes on from where it stopped.",
        )


def refusal_from(problem: dict[str, Any]) -> Refusal:
    if "setting" in problem:
        return NeedsAnswer(
            problem["code"], problem["message"], problem["setting"], problem["choices"]
        )
    return Refusal(problem["code"], problem["message"], problem.get("suggestion"))
