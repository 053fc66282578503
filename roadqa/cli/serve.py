"""`roadqa serve`: the whole installation from one command."""

import fcntl
from pathlib import Path
from typing import IO

import click

from roadqa.backup.running import SERVE_LOCK
from roadqa.cli.https import certificate_files
from roadqa.cli.installation import data_option, load_settings
from roadqa.cli.machine import QUEUES, start_machine
from roadqa.cli.site import Site, default_public_url, listen, site_options, supervise

PEM_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@data_option
@site_options
@click.option(
    "--without",
    type=click.Choice(QUEUES),
    multiple=True,
    help="Leave this queue to `roadqa worker` elsewhere. Repeat it for more.",
)
@click.option("--https", is_flag=True, help="For phones. RoadQA makes its own certificate.")
@click.option("--cert", type=PEM_FILE, help="Serve HTTPS with this certificate chain instead.")
@click.option("--key", type=PEM_FILE, help="Its key, if that is in a file of its own.")
def serve(
    data: Path | None,
    port: int,
    host: str,
    processes: int,
    without: tuple[str, ...],
    https: bool,
    cert: Path | None,
    key: Path | None,
) -> None:
    """Migrate the database, then run the site and its workers."""
    if key and not cert:
        raise click.UsageError("--key needs the certificate too: give it with --cert.")
    scheme = "https" if https or cert else "http"
    queues = [queue for queue in QUEUES if queue not in without]
    with listen(host, port) as listener:
        default_public_url(scheme, host, listener.getsockname()[1])
        with _lock(load_settings(data)):
            tls_files = certificate_files(cert, key) if scheme == "https" else []
            start_machine(data, processes, queues)
            supervise(Site(listener, processes, tls_files), queues)


def _lock(data_dir: Path) -> IO[str]:
    lock = (data_dir / SERVE_LOCK).open("w")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError as error:
        raise click.ClickException(
            f"RoadQA is already running on {data_dir}. Stop it, or choose another folder "
            "with --data."
        ) from error
    return lock
