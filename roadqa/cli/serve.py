"""`roadqa serve`: the whole installation from one command."""

import fcntl
import logging
import os
import socket
from pathlib import Path
from typing import IO

import click
from django.conf import settings

from roadqa.children import Child
from roadqa.cli.https import certificate_files, invite_phones
from roadqa.cli.installation import data_option, exit_on_signals, load_settings, setup_django
from roadqa.cli.preloading import preload_children
from roadqa.cli.worker import QUEUES

EVERY_INTERFACE = ("", "0.0.0.0", "::")
WEB_GRACE_S = 4.0
PEM_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

logger = logging.getLogger(__name__)


@click.command()
@data_option
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes a free one.")
@click.option("--host", default="127.0.0.1", help="The address to listen on.", show_default=True)
@click.option("--https", is_flag=True, help="For phones. RoadQA makes its own certificate.")
@click.option("--cert", type=PEM_FILE, help="Serve HTTPS with this certificate chain instead.")
@click.option("--key", type=PEM_FILE, help="Its key, if that is in a file of its own.")
def serve(
    data: Path | None, port: int, host: str, https: bool, cert: Path | None, key: Path | None
) -> None:
    """Migrate the database, then run the site and its workers."""
    if key and not cert:
        raise click.UsageError("--key needs the certificate too: give it with --cert.")
    scheme = "https" if https or cert else "http"
    with _listen(host, port) as listener:
        _default_public_url(scheme, host, listener.getsockname()[1])
        with _lock(load_settings(data)):
            tls_files = certificate_files(cert, key) if scheme == "https" else []
            preload_children(web=True, workers=True)
            setup_django(data)
            exit_on_signals()
            _supervise(listener, tls_files)


def _listen(host: str, port: int) -> socket.socket:
    """The socket belongs to the supervisor, so requests wait while the web process restarts."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise click.ClickException(
            f"Cannot listen on port {port} of {host}: {error.strerror}. If RoadQA or another "
            "program already uses that port, stop it or choose another with --port."
        ) from error


def _default_public_url(scheme: str, host: str, port: int) -> None:
    if os.environ.get("ROADQA_URL"):
        return
    if host in EVERY_INTERFACE and scheme == "https":
        raise click.ClickException(
            "A certificate is for one address. Give the one that phones will use, with --host or "
            "in ROADQA_URL."
        )
    if host in EVERY_INTERFACE:
        click.echo("To reach RoadQA from other machines, set ROADQA_URL to the address they use.")
        host = "::1" if host == "::" else "127.0.0.1"
    os.environ["ROADQA_URL"] = f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}"


def _lock(data_dir: Path) -> IO[str]:
    lock = (data_dir / "serve.lock").open("w")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError as error:
        raise click.ClickException(
            f"RoadQA is already running on {data_dir}. Stop it, or choose another folder "
            "with --data."
        ) from error
    return lock


def _supervise(listener: socket.socket, tls_files: list[str]) -> None:
    from roadqa.jobs.supervisor import Supervisor

    web = _start_web(listener, tls_files)
    try:
        with Supervisor(QUEUES) as supervisor:
            while "quick" not in supervisor.ready_queues():
                supervisor.tick()
                if not all(child.is_alive for child in [web, *supervisor.workers]):
                    raise click.ClickException("RoadQA could not start. The cause is above.")
            if tls_files:
                invite_phones()
            _greet()
            while True:
                supervisor.tick()
                if web.may_restart:
                    logger.warning("The web process ended (%s)", web.process.returncode)
                    web = _start_web(listener, tls_files)
    finally:
        web.stop(WEB_GRACE_S)


def _start_web(listener: socket.socket, tls_files: list[str]) -> Child:
    number = listener.fileno()
    return Child("roadqa.web.process", str(number), *tls_files, pass_fds=[number])


def _greet() -> None:
    from roadqa.accounts.setup import setup_path

    if path := setup_path():
        click.echo("Open this one-time link to create the first administrator:")
        click.echo(f"\n    {settings.PUBLIC_URL}{path}\n")
    click.echo(f"Data is kept in {settings.DATA_DIR}")
    click.echo(f"RoadQA is ready at {settings.PUBLIC_URL}/ (press Ctrl+C to stop)")
