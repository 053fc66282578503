"""Asking a service how it is, without ever waiting long for it."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from roadqa.web.redaction import redacted

OK, DOWN, CHECKING, UNUSED = "ok", "down", "checking", "unused"
PATIENCE_S = 0.8
SILENT_AFTER_S = 8.0
DOWN_KEPT_S = 10.0
# While a probe is slow, its last answer stands for this much longer.
GRACE_S = 120.0


@dataclass(frozen=True)
class Service:
    name: str
    state: str
    # Its version, or the cause of its trouble.
    detail: str = ""


class Probe:
    """One thread asks at a time, however many pages are open. `ask` gives the detail, or raises."""

    def __init__(self, name: str, ask: Callable[[], str], kept_s: float):
        self.name, self.ask, self.kept_s = name, ask, kept_s
        self._lock, self._thread = threading.Lock(), threading.Thread()
        self._known = Service(name, CHECKING)
        self._started_at = self._good_until = -float("inf")

    def start(self) -> None:
        with self._lock:
            if time.monotonic() > self._good_until and not self._thread.is_alive():
                self._started_at = time.monotonic()
                self._thread = threading.Thread(target=self._find_out, daemon=True)
                self._thread.start()

    def answer(self) -> Service:
        self._thread.join(max(0.0, self._started_at + PATIENCE_S - time.monotonic()))
        if not self._thread.is_alive():
            return self._known
        if (silent_s := time.monotonic() - self._started_at) > SILENT_AFTER_S:
            return Service(self.name, DOWN, f"No answer for {silent_s:.0f} s")
        is_recent = time.monotonic() < self._good_until + GRACE_S
        return self._known if is_recent else Service(self.name, CHECKING)

    def _find_out(self) -> None:
        try:
            self._known, kept_s = Service(self.name, OK, self.ask()), self.kept_s
        except Exception as error:
            cause = redacted(str(error) or type(error).__name__)[:300]
            self._known, kept_s = Service(self.name, DOWN, cause), min(self.kept_s, DOWN_KEPT_S)
        self._good_until = time.monotonic() + kept_s


def answers_of(probes: Sequence[Probe]) -> list[Service]:
    """Side by side, so that the waits do not add up."""
    for probe in probes:
        probe.start()
    return [probe.answer() for probe in probes]
