"""Limits on guessing passwords and codes, and on mail."""

from collections.abc import Callable
from typing import TypeVar

from django.http import HttpRequest

from roadqa.web.logs import audit
from roadqa.web.rates import Limit, address_of

Outcome = TypeVar("Outcome")

FAILED = "Too many failed attempts."
PASSWORDS = Limit("passwords", 5, 300, FAILED)
# An office shares one address, so only failures count, and there is room for all of them.
FAILURES_OF_ADDRESS = Limit("address-failures", 100, 300, FAILED)
CODES = Limit("codes", 5, 300, FAILED)
CODES_A_DAY = Limit("day-codes", 30, 24 * 3600, FAILED)

RESETS = Limit("resets", 5, 3600, "Several reset links have been asked for that address.")
RESETS_OF_ADDRESS = Limit("address-resets", 60, 3600)
RESET_PAGES = Limit("reset-pages", 300, 600)
PROVIDER_VISITS = Limit("provider-visits", 600, 300)
INVITATIONS = Limit("invitations", 200, 3600, "You have made 200 invitations within an hour.")
MAIL = Limit("mail", 30, 3600)


def attempt(
    request: HttpRequest, who: object, limits: list[Limit], check: Callable[[], Outcome]
) -> Outcome:
    """What `check` gives. A success wipes the person's failures, but not their address's."""
    FAILURES_OF_ADDRESS.count(address_of(request))
    for limit in limits:
        limit.count(who)
    outcome = None
    try:
        outcome = check()
    finally:
        if not outcome:
            # Not who they claimed to be: people type their password into that field.
            audit("credentials_refused", kind=limits[0].name, address=address_of(request))
    if not outcome:
        return outcome
    FAILURES_OF_ADDRESS.take_back(address_of(request))
    for limit in limits:
        limit.forget(who)
    return outcome
