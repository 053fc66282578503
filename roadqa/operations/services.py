"""The database, Redis, the bucket and the mail server, as this machine finds them."""

from functools import cache
from typing import Any

from django.conf import settings
from django.core.mail import get_connection
from django.db import connection

from roadqa.operations.probes import OK, UNUSED, Probe, Service, answers_of
from roadqa.storage.store import DRAFTS
from roadqa.storage.stores import the_store
from roadqa.web.counters import RedisStore

DATABASE, REDIS, BUCKET, MAIL = "database", "redis", "bucket", "mail"
INSTEAD = {
    REDIS: "The queue is in the data folder",
    BUCKET: "Files are in the data folder",
    MAIL: "Links are shown for copying",
}
POSTGRESQL = """
SELECT split_part(current_setting('server_version'), ' ', 1), pg_database_size(current_database()),
    (SELECT extversion FROM pg_extension WHERE extname = 'postgis')
"""
SQLITE = """
SELECT sqlite_version(), page_count * page_size, NULL FROM pragma_page_count, pragma_page_size
"""


def database_and_its_bytes() -> tuple[Service, int]:
    with connection.cursor() as cursor:
        cursor.execute(POSTGRESQL if connection.vendor == "postgresql" else SQLITE)
        version, size, postgis = cursor.fetchone()
    detail = f"{connection.display_name} {version}" + (f", PostGIS {postgis}" if postgis else "")
    return Service(DATABASE, OK, detail), size


def other_services() -> list[Service]:
    probes = _probes(settings.REDIS_URL, settings.STORAGE_URL, settings.EMAIL_ENABLED)
    found = {service.name: service for service in answers_of(probes)}
    return [found.get(name, Service(name, UNUSED, instead)) for name, instead in INSTEAD.items()]


@cache
def _probes(redis_url: str | None, storage_url: str, has_mail: bool) -> list[Probe]:
    wanted = [
        (redis_url, Probe(REDIS, _ask_redis, kept_s=5)),
        (storage_url, Probe(BUCKET, _ask_bucket, kept_s=15)),
        # Mail servers frown on those who sign in often and send nothing.
        (has_mail, Probe(MAIL, _ask_mail, kept_s=300)),
    ]
    return [probe for is_used, probe in wanted if is_used]


def _ask_redis() -> str:
    with RedisStore(settings.REDIS_URL or "").client as client:
        about: Any = client.info("server")
    return f"Redis {about['redis_version']}"


def _ask_bucket() -> str:
    # For a file that is not there, the store goes on to ask for the bucket itself.
    the_store().size(f"{DRAFTS}/status")
    return str(the_store())


def _ask_mail() -> str:
    with get_connection():
        return f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT}"
