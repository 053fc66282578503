"""Opening an installation from the command line: its data folder, database and broker."""

import fcntl
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError

from roadqa import environment
from roadqa.backup.left_behind import note_any_return
from roadqa.backup.running import mark_in_use
from roadqa.cli.outages import explain_outage
from workers.refusals import Refusal

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder for the database and the files. Also ROADQA_DATA.",
)


def setup_django(data: Path | None) -> None:
    """Call before importing any model. Leaves the database migrated and the broker ready."""
    connect(data)
    with explained():
        mark_in_use(settings.DATA_DIR)
        _migrate()
        _check_store()
    prepare_broker()
    note_any_return(settings.DATA_DIR)


def connect(data: Path | None) -> None:
    """Loads the models and reaches the database, but leaves that as it is."""
    load_settings(data)
    django.setup()
    _check_database()


def existing_folder(data: Path | None) -> Path:
    """For commands that must not make an installation, as loading the settings would."""
    if missing := no_installation(data):
        raise missing
    return (data or environment.data_dir()).resolve()


def no_installation(data: Path | None) -> click.ClickException | None:
    folder = (data or environment.data_dir()).resolve()
    if not os.environ.get("DATABASE_URL"):
        exists = (folder / environment.DATABASE_FILE).is_file()
    elif not os.environ.get("ROADQA_SECRET_KEY"):
        exists = (folder / environment.SECRET_KEY_FILE).is_file()
    else:
        exists = folder.is_dir() or (data is None and bool(os.environ.get("STORAGE_URL")))
    if exists:
        return None
    return click.ClickException(
        f"There is no installation in {folder}. Give its folder with --data, and set the same "
        "variables as for `roadqa serve`."
    )


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise click.ClickException(refusal.message) from refusal
    except DatabaseError as error:
        explain_outage(error)
        raise click.ClickException(f"The database could not be prepared: {error}") from error


def load_settings(data: Path | None) -> Path:
    # The folder may be one that others can read, and the database holds sessions.
    os.umask(0o077)
    if data is not None:
        os.environ["ROADQA_DATA"] = str(data.resolve())
    try:
        return settings.DATA_DIR
    except ImproperlyConfigured as error:
        raise click.ClickException(str(error)) from error
    except OSError as error:
        message = f"The data folder cannot be used: {error}. Choose another with --data."
        raise click.ClickException(message) from error


def exit_on_signals() -> None:
    """Makes `with` blocks unwind, so that children are stopped and their jobs handed back."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(0))


def _check_database() -> None:
    """Goes past the pool, which would only time out, to learn the server's own reason."""
    from django.db import connection

    if connection.vendor != "postgresql":
        return
    import psycopg

    try:
        psycopg.connect(**connection.get_connection_params()).close()
    except psycopg.Error as error:
        raise click.ClickException(f"DATABASE_URL does not work: {error}") from error


def _check_store() -> None:
    from roadqa.uploads.readiness import require_store

    require_store()


def _migrate() -> None:
    from django.core.management import call_command
    from django.db import connection

    from roadqa.backup.upgrading import upgrading
    from roadqa.backup.versions import applied_steps, known_steps

    known = known_steps()
    if applied_steps(connection) != known:
        with upgrading():
            if known - applied_steps(connection):
                call_command("migrate", verbosity=0, interactive=False)


def prepare_broker() -> None:
    from kombu.exceptions import OperationalError

    from roadqa.jobs import broker

    try:
        with (settings.DATA_DIR / "broker.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            broker.prepare_broker()
    except OperationalError as error:
        explain_outage(error)
        raise click.ClickException(f"REDIS_URL does not work: {error}") from error
