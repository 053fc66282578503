"""Rate limits. docs/security.md lists them."""

import hashlib
import ipaddress
import math
import time
from dataclasses import dataclass

from django.http import HttpRequest
from rest_framework.exceptions import Throttled

from roadqa.web.counters import counters


class TooMany(Throttled):
    """Pages and the API answer it with 429 and Retry-After."""

    def __init__(self, cause: str, wait_s: float):
        wait = max(1, math.ceil(wait_s))
        super().__init__(detail=f"{cause} Try again in {_in_words(wait)}.")
        self.wait = wait


def _in_words(wait_s: int) -> str:
    if wait_s <= 60:
        return "a minute"
    return f"{math.ceil(wait_s / 60)} minutes" if wait_s < 7200 else f"{round(wait_s / 3600)} hours"


@dataclass(frozen=True)
class Limit:
    name: str
    most: int
    window_s: int
    cause: str = "There have been too many requests."
    # A busy limit is shared in batches, so each process may overshoot it by one of them.
    batch: int = 1

    def count(self, who: object) -> None:
        """Count before the attempt, so that many at once cannot all slip through."""
        count, ends_at = counters().add(self._key(who), 1, self.window_s, self.batch)
        if count > self.most:
            raise TooMany(self.cause, ends_at - time.time())

    def take_back(self, who: object) -> None:
        counters().add(self._key(who), -1, self.window_s)

    def forget(self, who: object) -> None:
        counters().forget(self._key(who))

    def _key(self, who: object) -> str:
        """Hashed, since `who` may be a token or an email address."""
        given = str(who).encode(errors="replace")
        return f"{self.name}:{hashlib.sha256(given).hexdigest()[:32]}"


def address_of(request: HttpRequest) -> str:
    """The web server has already put in the client that a trusted proxy named."""
    return network_of(request.META.get("REMOTE_ADDR", ""))


def network_of(address: str) -> str:
    """One subscriber has a whole /64 of IPv6."""
    if ":" not in address:
        return address
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
