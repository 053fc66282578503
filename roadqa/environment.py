"""Turns the few variables that an administrator sets into Django's settings."""

import fcntl
import os
import re
import secrets
import socket
from operator import methodcaller
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

IN_CHECKOUT = not Path(__file__).with_name("templates").exists()
DATABASE_FILE = "roadqa.sqlite3"
SECRET_KEY_FILE = "secret.key"
EMAIL_PORTS = {"smtp": 587, "smtps": 465, "smtp+plain": 25}
# Each request has a thread of its own, so a map's burst of tiles needs a bounded pool.
POOL: dict[str, Any] = {
    "min_size": 1,
    "max_size": 16,
    "timeout": 10,
    # Left alone, the pool would wait minutes between its tries at a server that has been away.
    "reconnect_timeout": 2,
    "reconnect_failed": methodcaller("check"),
}
# A machine that loses power closes nothing. Each end finds out in half a minute, not two hours,
# and the server then frees the locks that the machine held.
NOTICING_LOSS = {
    "connect_timeout": 10,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
    "options": "-c tcp_keepalives_idle=15 -c tcp_keepalives_interval=5 -c tcp_keepalives_count=3",
}


def data_dir() -> Path:
    checkout = Path(__file__).resolve().parent.parent
    default = checkout / "data" if IN_CHECKOUT else user_data_path("roadqa")
    return Path(os.environ.get("ROADQA_DATA") or default).resolve()


def secret_key(path: Path) -> str:
    """Made on first use. The lock gives processes that start together the same key."""
    with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        key = file.read().strip()
        if not key:
            key = secrets.token_urlsafe(50)
            print(key, file=file, flush=True)
            os.fsync(file.fileno())
        return key


def public_url(given: str) -> str:
    url = urlsplit(given.strip().lower().rstrip("/"))
    if url.scheme not in ("http", "https") or not url.hostname or url.path or url.query:
        raise ImproperlyConfigured(
            f"ROADQA_URL is {given!r}. Give the address that people type, without a path, "
            "such as https://roadqa.example.org."
        )
    default_port = {"http": ":80", "https": ":443"}[url.scheme]
    return f"{url.scheme}://{url.netloc.removesuffix(default_port)}"


def gigabytes(variable: str, default: float) -> int:
    """In bytes."""
    given = os.environ.get(variable) or str(default)
    if not re.fullmatch(r"\d{1,9}(\.\d+)?", given.strip()):
        raise ImproperlyConfigured(f"{variable} is {given!r}. Give a number of GB, such as 10.")
    return int(float(given) * 1024**3)


def database(url: str | None, data_dir: Path) -> dict[str, Any]:
    if not url:
        # Without WAL and IMMEDIATE, concurrent writers fail instead of waiting their turn.
        pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL"
        return {
            "ENGINE": "roadqa.web.sqlite",
            "NAME": data_dir / DATABASE_FILE,
            "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 120, "init_command": pragmas},
        }
    if urlsplit(url).scheme not in ("postgres", "postgresql", "postgis"):
        raise ImproperlyConfigured(
            "DATABASE_URL must start with postgresql://. Leave it unset to use SQLite."
        )
    parsed = dj_database_url.parse(url, "roadqa.web.postgresql")
    return {**parsed, "OPTIONS": {**NOTICING_LOSS, **parsed.get("OPTIONS", {}), "pool": POOL}}


def broker_options(redis_url: str | None) -> dict[str, Any]:
    """Sending gives up at once, because supervisors send again. Workers never give up."""
    if not redis_url:
        # On a full disk, kombu is slow to free failed connections, and a bounded pool runs out.
        return {"max_retries": 0, "max_overflow": -1, "connect_args": {"timeout": 30}}
    # An idle worker only listens, so it would never notice that Redis's machine has lost power.
    probes = {socket.TCP_KEEPIDLE: 15, socket.TCP_KEEPINTVL: 5, socket.TCP_KEEPCNT: 3}
    keepalive = {"socket_keepalive": True, "socket_keepalive_options": probes}
    return {"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 10, **keepalive}


def email(given: str | None) -> dict[str, Any]:
    if not given:
        return {"EMAIL_BACKEND": "django.core.mail.backends.dummy.EmailBackend"}
    url = urlsplit(given)
    if url.scheme not in EMAIL_PORTS or not url.hostname:
        raise ImproperlyConfigured(
            "EMAIL_URL must look like smtp://user:password@mail.example.org:587. "
            "Use smtps:// for port 465, or smtp+plain:// for a relay without encryption."
        )
    return {
        "EMAIL_HOST": url.hostname,
        "EMAIL_PORT": url.port or EMAIL_PORTS[url.scheme],
        "EMAIL_HOST_USER": unquote(url.username or ""),
        "EMAIL_HOST_PASSWORD": unquote(url.password or ""),
        "EMAIL_USE_TLS": url.scheme == "smtp",
        "EMAIL_USE_SSL": url.scheme == "smtps",
        "EMAIL_TIMEOUT": 15,
    }
