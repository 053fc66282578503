"""`roadqa worker`: more workers for an installation."""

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
    help="Start one worker on this queue. Repeat it for more. Default: one on each.",
)
def worker(data: Path | None, queues: tuple[str, ...]) -> None:
    """Run workers only, beside `serve` or `web`."""
    start_machine(data, 0, queues)
    from roadqa.jobs.supervisor import Supervisor

    with Supervisor(queues) as supervisor:
        click.echo(f"Working on: {', '.join(queues)}. Press Ctrl+C to stop.")
        while True:
            supervisor.tick()
