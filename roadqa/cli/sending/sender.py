"""From files on disk to submissions, and on to how each ended."""

import math
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import click
import httpx

from roadqa.cli.sending.connection import Answered, Connection, Unusable, refusal_from
from roadqa.cli.sending.parcels import Parcel
from roadqa.cli.sending.transfer import Transfer, check_size, plain_name
from workers.refusals import CannotRead, Refusal

ACTIVE_STATES = ("queued", "running")
SERVER_FAULTS = (httpx.codes.INTERNAL_SERVER_ERROR, httpx.codes.INSUFFICIENT_STORAGE)
FIRST_POLL_S, LONGEST_POLL_S = 0.04, 1.0


def next_pause_s(pause_s: float) -> float:
    """So that an end is noticed within about a tenth of the time that it took."""
    return min(1.1 * pause_s, LONGEST_POLL_S)


@dataclass
class Sent:
    parcel: Parcel
    # As the API last gave it. Empty if the files never got that far.
    submission: dict[str, Any] = field(default_factory=dict)
    refusal: Refusal | None = None
    # For photos that have neither a submission nor a refusal.
    note: str = ""
    was_delayed: bool = False

    @property
    def is_active(self) -> bool:
        return self.refusal is None and self.submission.get("state") in ACTIVE_STATES

    def take(self, submission: dict[str, Any]) -> None:
        if (delay := submission.get("delay")) and not self.was_delayed:
            self.was_delayed = True
            click.echo(delay, err=True)
        self.submission |= submission
        if submission["problem"]:
            self.refusal = refusal_from(submission["problem"])
        elif submission["state"] == "cancelled":
            self.refusal = Refusal("cancelled", "Someone cancelled it. Send it again to retry.")


class Sender:
    def __init__(self, connection: Connection, method: str | None, given: Mapping[str, str]):
        self.connection = connection
        self.submissions = f"{connection.project}submissions/"
        self.max_bytes = self._largest_file_bytes()
        self.methods = {each["name"]: each for each in connection.request("GET", "methods/").json()}
        self.instructions = self._instructions(method, given)

    def send(self, parcel: Parcel) -> Sent:
        sent = Sent(parcel)
        try:
            body = {"files": self.upload(parcel), **self.instructions}
            sent.take(self.connection.request("POST", self.submissions, json=body).json())
        except Unusable:
            raise
        except Refusal as refusal:
            sent.refusal = refusal
        return sent

    def follow(self, sent: Sent, recognised_by: float = math.inf) -> None:
        """Until it has ended. Given a time, only until its kind is known or that time has come."""
        pause_s = FIRST_POLL_S
        while sent.is_active:
            if math.isfinite(recognised_by) and sent.submission["inspection"]:
                return
            address = f"{self.submissions}{sent.submission['id']}/"
            sent.take(self.connection.request("GET", address).json())
            if not sent.is_active or time.monotonic() > recognised_by:
                return
            time.sleep(pause_s := next_pause_s(pause_s))

    def upload(self, parcel: Parcel) -> list[dict[str, Any]]:
        files = []
        try:
            for path in parcel:
                check_size(path, self.max_bytes)
            for path in parcel:
                with path.open("rb") as file:
                    upload_id = Transfer(self.connection, path, file).upload_id()
                files.append({"upload": upload_id, "name": plain_name(path)})
        except OSError as error:
            message = f"{path} cannot be opened: {error.strerror}. Check its name and folder."
            raise CannotRead("missing_file", message) from error
        return files

    def _largest_file_bytes(self) -> int:
        """The first request, which also tries the address, the token and the role."""
        url, project = self.connection.url, self.connection.project
        try:
            offer = self.connection.request("OPTIONS", f"{project}uploads/tus/")
            return int(offer.headers["Tus-Max-Size"])
        except Answered as refusal:
            if refusal.status in SERVER_FAULTS:
                raise
        except KeyError:
            pass
        raise Unusable(
            "no_such_project",
            f"{url}/{project} is no RoadQA project that this token may see. Check --url and "
            "--project: the id is the number in the project's address.",
        )

    def _instructions(self, method: str | None, given: Mapping[str, str]) -> dict[str, Any]:
        if method and method not in self.methods:
            known = ", ".join(self.methods)
            message = f"There is no method {method!r}. Choose from: {known}."
            raise Unusable("unknown_method", message)
        settings, details = (self._names(method, part) for part in ("settings", "details"))
        if unknown := given.keys() - {*settings, *details}:
            raise unknown_name(min(unknown), details, settings)
        # A name that is both, such as a road's `site`, is a setting only of a method that is named.
        is_setting = {name: name in settings if method else name not in details for name in given}
        return {
            "method": method or "",
            # An empty value takes back what was given before.
            "settings": {name: given[name] or None for name in given if is_setting[name]},
            "details": {name: given[name] or None for name in given if not is_setting[name]},
            "accept_proposals": True,
        }

    def _names(self, method: str | None, part: str) -> list[str]:
        methods = [self.methods[method]] if method else self.methods.values()
        return list(dict.fromkeys(name for each in methods for name in each[part]["properties"]))


def unknown_name(name: str, details: Iterable[str], settings: Iterable[str]) -> Unusable:
    return Unusable(
        "bad_setting",
        f"--set knows no {name!r}. The details are: {', '.join(details)}. "
        f"The settings are: {', '.join(settings)}.",
    )
