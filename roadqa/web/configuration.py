"""Django's settings for HTTPS and for signing in, from the variables that an administrator sets."""

import hashlib
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

LOOPBACK = ("127.0.0.1", "localhost", "::1")
# Each asks for TLS, which traffic that never leaves the machine has no use for.
NEED_A_NETWORK = ["security.W004", "security.W008", "security.W012", "security.W016"]
# Browsers preload only whole registered domains, which is for the domain's owner to ask.
NEEDS_THE_WHOLE_DOMAIN = ["security.W021"]


def transport(public_url: str) -> dict[str, Any]:
    url = urlsplit(public_url)
    if url.scheme == "http":
        return {"SILENCED_SYSTEM_CHECKS": NEED_A_NETWORK if url.hostname in LOOPBACK else []}
    return {
        "SESSION_COOKIE_SECURE": True,
        "CSRF_COOKIE_SECURE": True,
        "SECURE_HSTS_SECONDS": 30 * 24 * 3600,
        "SECURE_HSTS_INCLUDE_SUBDOMAINS": True,
        "SECURE_SSL_REDIRECT": True,
        "SECURE_SSL_HOST": url.netloc,
        # Monitors ask each web process directly.
        "SECURE_REDIRECT_EXEMPT": ["^healthz$", "^metrics$"],
        # Whoever lies in it only skips their own redirect. Ignoring it could redirect for ever.
        "SECURE_PROXY_SSL_HEADER": ("HTTP_X_FORWARDED_PROTO", "https"),
        "SILENCED_SYSTEM_CHECKS": NEEDS_THE_WHOLE_DOMAIN,
    }


def requests_a_minute(given: str | None) -> int:
    if given and not (given.isdecimal() and int(given) > 0):
        raise ImproperlyConfigured("ROADQA_REQUESTS_A_MINUTE must be a whole number above 0.")
    return int(given or 12_000)


def metrics_token(given: str) -> str:
    if 0 < len(token := given.strip()) < 24:
        raise ImproperlyConfigured(
            "ROADQA_METRICS_TOKEN needs 24 characters or more. Try `openssl rand -hex 32`."
        )
    return token


def provider(variables: Mapping[str, str]) -> dict[str, Any] | None:
    """The single sign-on provider, as django-allauth describes one."""
    issuer, client_id, secret, name, domains = (
        variables.get(f"ROADQA_OIDC_{part}", "").strip()
        for part in ("ISSUER", "CLIENT_ID", "CLIENT_SECRET", "NAME", "TRUSTED_DOMAINS")
    )
    if not (issuer or client_id or secret):
        return None
    issuer = issuer.removesuffix("/.well-known/openid-configuration").rstrip("/")
    url = urlsplit(issuer)
    is_safe = url.scheme == "https" or (url.scheme == "http" and url.hostname in LOOPBACK)
    if not (is_safe and client_id and secret):
        raise ImproperlyConfigured(
            "Single sign-on needs ROADQA_OIDC_ISSUER, starting with https://, "
            "ROADQA_OIDC_CLIENT_ID and ROADQA_OIDC_CLIENT_SECRET."
        )
    return {
        # Another issuer may give the same subject to someone else.
        "provider_id": hashlib.sha256(issuer.encode()).hexdigest()[:16],
        "name": name or "single sign-on",
        "client_id": client_id,
        "secret": secret,
        "settings": {"server_url": issuer, "oauth_pkce_enabled": True},
        "trusted_domains": domains.lower().replace("@", "").replace(",", " ").split(),
    }


def allows_passwords(variables: Mapping[str, str]) -> bool:
    given = variables.get("ROADQA_PASSWORDS", "").strip().lower() or "on"
    if given not in ("on", "off") or (given == "off" and not provider(variables)):
        raise ImproperlyConfigured(
            "ROADQA_PASSWORDS is on or off, and can be off only where single sign-on is set up."
        )
    return given == "on"
