"""What `serve`, `web` and `worker` do before they start any process."""

from collections.abc import Sequence
from pathlib import Path

import click
from django.db import connection

from roadqa.cli.installation import exit_on_signals, explained, load_settings, setup_django
from roadqa.cli.preloading import preload_children
from roadqa.environment import POOL
from roadqa.web.meters import start_as

QUEUES = ("quick", "batch", "training", "live")
# The most that a worker or a supervisor holds.
CONNECTIONS_EACH = 2
FREE_CONNECTIONS = """
SELECT current_setting('max_connections')::int
    - current_setting('superuser_reserved_connections')::int
    - (SELECT count(*) FROM pg_stat_activity WHERE datid IS NOT NULL)
"""


def start_machine(data: Path | None, web_processes: int, queues: Sequence[str]) -> None:
    load_settings(data)
    preload_children(web=web_processes > 0, workers=bool(queues))
    setup_django(data)
    from roadqa.jobs.agreement import join

    with explained():
        join(has_site=web_processes > 0, needs_no_others=set(queues) == set(QUEUES))
        _check_connections(web_processes, len(queues))
    start_as("supervisor")
    exit_on_signals()


def _check_connections(web_processes: int, workers: int) -> None:
    """Only a warning, since a web process that can get no more shares those that it has."""
    if connection.vendor != "postgresql":
        return
    needed = web_processes * POOL["max_size"] + (workers + 1) * CONNECTIONS_EACH
    with connection.cursor() as cursor:
        cursor.execute(FREE_CONNECTIONS)
        [free] = cursor.fetchone()
    if needed > free:
        click.echo(
            f"Under load this machine opens up to {needed} connections, and PostgreSQL has {free} "
            "left. Raise its max_connections, or run fewer processes.",
            err=True,
        )
