"""Who is opening a socket, and from which page."""

from typing import Any

from django.conf import settings
from django.contrib.auth import get_user
from django.http import HttpRequest, parse_cookie

from roadqa.accounts.models import User
from roadqa.accounts.sessions import SessionStore
from roadqa.accounts.tokens import user_of_token


def headers_of(scope: Any) -> dict[str, str]:
    return {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}


def bearer_in(headers: dict[str, str]) -> str | None:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def session_key_in(headers: dict[str, str]) -> str | None:
    return parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME)


def from_own_page(headers: dict[str, str]) -> bool:
    """Browsers send cookies on other sites' sockets too, but always say where they come from."""
    origin = headers.get("origin")
    if origin is None or origin == settings.PUBLIC_URL:
        return True
    return origin.partition("://")[2] == headers.get("host")


def user_of(headers: dict[str, str]) -> User | None:
    """Looked up anew each time, so that signing out or revoking a token counts at once."""
    if (token := bearer_in(headers)) is not None:
        return user_of_token(token)
    request = HttpRequest()
    request.session = SessionStore(session_key_in(headers))
    user = get_user(request)
    return user if isinstance(user, User) else None
