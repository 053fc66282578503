"""Opening an installation from the command line: its data folder, database and broker."""

import fcntl
import os
import signal
import sys
from pathlib import Path

import click
import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder for the database and the files. Also ROADQA_DATA.",
)


def setup_django(data: Path | None) -> None:
    """Call before importing any model. Leaves the database migrated and the broker ready."""
    load_settings(data)
    django.setup()
    with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _check_database()
        _migrate()
        _prepare_broker()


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


def _migrate() -> None:
    from django.core.management import call_command
    from django.db import DatabaseError, connection
    from django.db.migrations.executor import MigrationExecutor

    try:
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False)
    except DatabaseError as error:
        raise click.ClickException(f"The database could not be prepared: {error}") from error


def _prepare_broker() -> None:
    from kombu.exceptions import OperationalError

    from roadqa.jobs.broker import prepare_broker

    try:
        prepare_broker()
    except OperationalError as error:
        raise click.ClickException(f"REDIS_URL does not work: {error}") from error
