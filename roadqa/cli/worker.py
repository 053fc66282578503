"""`roadqa worker`: more workers for an installation."""

from pathlib import Path

import click

from roadqa.cli.installation import data_option, exit_on_signals, load_settings, setup_django
from roadqa.cli.preloading import preload_children

QUEUES = ("quick", "batch", "training", "live")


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
    """Run more workers, beside those of `serve`."""
    load_settings(data)
    preload_children(workers=True)
    setup_django(data)
    from roadqa.jobs.supervisor import Supervisor

    exit_on_signals()
    with Supervisor(queues) as supervisor:
        click.echo(f"Working on: {', '.join(queues)}. Press Ctrl+C to stop.")
        while True:
            supervisor.tick()
