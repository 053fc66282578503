"""`roadqa web`: the site without workers."""

import os
from pathlib import Path

import click

from roadqa.cli.installation import data_option
from roadqa.cli.machine import start_machine
from roadqa.cli.site import Site, default_public_url, listen, site_options, supervise


@click.command()
@data_option
@site_options
def web(data: Path | None, port: int, host: str, processes: int) -> None:
    """Migrate the database, then run the site only. Its jobs need `roadqa worker`."""
    os.environ["ROADQA_WEB_ONLY"] = "1"
    with listen(host, port) as listener:
        default_public_url("http", host, listener.getsockname()[1])
        start_machine(data, processes, queues=())
        supervise(Site(listener, processes), queues=())
