"""Signing in as a browser does."""

import base64
import time

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.test import Client

from roadqa.accounts import second_factor
from tests.fixtures.people import PASSWORD

APP_SECRET = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"


def code_of(secret=APP_SECRET, ahead_s=0):
    return TOTP(base64.b32decode(secret), 6, SHA1(), 30).generate(time.time() + ahead_s).decode()


def with_an_app(user):
    """Gives the recovery codes."""
    return second_factor.turn_on(user, APP_SECRET, "")


def by_password(email, password=PASSWORD, **options):
    typed = {"login": email, "password": password}
    return Client(**options).post("/accounts/login/", typed, follow=True)


def answer(page, **typed):
    return page.client.post(page.request["PATH_INFO"], typed, follow=True)


def whom(page):
    """The address that the API takes this browser's session for."""
    return page.client.get("/api/v1/me/").json().get("email")
