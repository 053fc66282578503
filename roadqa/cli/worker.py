"""`roadqa worker`: workers for an installation, on this machine or another."""

from contextlib import suppress
from pathlib import Path

import click

from roadqa.cli.installation import data_option
from roadqa.cli.machine import QUEUES, start_machine


@click.command()
@data_option
@click.option(
    "--queue",
    "queues",
    type=click.Choice(QUEUES),
    multiple=True,
    default=QUEUES,
    help="Work on this queue. Repeat it for more. Default: all.",
)
@click.option(
    "--processes",
    type=click.IntRange(1, 64),
    default=1,
    envvar="ROADQA_WORKER_PROCESSES",
    show_default=True,
    show_envvar=True,
    help="How many workers for each --queue. Each does one job at a time.",
)
@click.option(
    "--heartbeat",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="For health checks: touched every few seconds while the database answers.",
)
def worker(
    data: Path | None, queues: tuple[str, ...], processes: int, heartbeat: Path | None
) -> None:
    """Run workers only, beside `serve` or `web`."""
    start_machine(data, 0, queues * processes)
    from roadqa.jobs.supervisor import Supervisor

    with Supervisor(queues * processes, on_renewal=lambda: _touch(heartbeat)) as supervisor:
        click.echo(f"Working on: {', '.join(queues)}. Press Ctrl+C to stop.")
        while True:
            supervisor.tick()


def _touch(heartbeat: Path | None) -> None:
    """A file that cannot be written fails the health check, which is enough."""
    if heartbeat:
        with suppress(OSError):
            heartbeat.touch()
