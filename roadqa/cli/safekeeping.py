"""What `backup`, `restore`, `verify` and `move` share: opening without migrating, and failing."""

import signal
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from roadqa.backup.running import mark_in_use
from roadqa.cli.installation import connect, existing_folder
from roadqa.cli.summary import printable
from roadqa.storage.faults import StorageUnavailable
from roadqa.web.outages import DISK, service_away
from workers.refusals import Refusal


def open_as_it_is(data: Path | None) -> None:
    """Neither makes an installation nor migrates one."""
    connect(existing_folder(data))
    from roadqa.backup.versions import applied_steps, require_usable

    mark_in_use(settings.DATA_DIR)
    if not (applied := applied_steps(connection)):
        raise click.ClickException(
            "The database holds no installation. Check --data and DATABASE_URL."
        )
    require_usable(applied)


@contextmanager
def failing_clearly(outcome: str) -> Iterator[None]:
    """`outcome` says what state a failure leaves. Being stopped is a failure too."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(f"Stopped. {outcome}"))
    try:
        yield
    except Refusal as refusal:
        raise click.ClickException(printable([refusal.message])) from refusal
    except (OSError, DatabaseError, sqlite3.Error, StorageUnavailable) as error:
        is_full = service_away(error) == DISK
        cause = "The disk is full. Free some space." if is_full else str(error).strip()
        raise click.ClickException(f"{cause}\n{outcome}") from error


def show_faults(faults: Sequence[str]) -> None:
    if faults:
        click.echo(printable(faults))
