"""Running the site's processes, for `roadqa serve` and `roadqa web`."""

import logging
import os
import socket
from collections.abc import Callable, Sequence

import click
from django.conf import settings

from roadqa.children import Child
from roadqa.cli.https import invite_phones

EVERY_INTERFACE = ("", "0.0.0.0", "::")
WEB_GRACE_S = 4.0

logger = logging.getLogger(__name__)


def site_options(command: Callable[..., None]) -> Callable[..., None]:
    """Hands the command `port`, `host` and `processes`."""
    port = click.option(
        "--port", type=click.IntRange(0, 65535), default=8000, help="0 takes a free one."
    )
    host = click.option(
        "--host", default="127.0.0.1", help="The address to listen on.", show_default=True
    )
    processes = click.option(
        "--processes",
        type=click.IntRange(1, 64),
        default=1,
        envvar="ROADQA_WEB_PROCESSES",
        show_default=True,
        show_envvar=True,
        help="How many web processes share the port. Each can keep one core busy.",
    )
    return port(host(processes(command)))


def listen(host: str, port: int) -> socket.socket:
    """The socket belongs to the supervisor, so requests wait while the web process restarts."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise click.ClickException(
            f"Cannot listen on port {port} of {host}: {error.strerror}. If RoadQA or another "
            "program already uses that port, stop it or choose another with --port."
        ) from error


def default_public_url(scheme: str, host: str, port: int) -> None:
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


class Site:
    """Web processes that take connections from one socket."""

    def __init__(self, listener: socket.socket, processes: int, tls_files: Sequence[str] = ()):
        self.listener, self.tls_files = listener, tls_files
        self.children = [self._start() for _ in range(processes)]

    def revive(self) -> None:
        for index, child in enumerate(self.children):
            if child.may_restart:
                logger.warning("A web process ended (%s)", child.process.returncode)
                self.children[index] = self._start()

    def stop(self) -> None:
        for child in self.children:
            child.process.terminate()
        for child in self.children:
            child.stop(WEB_GRACE_S)

    def _start(self) -> Child:
        number = self.listener.fileno()
        return Child("roadqa.web.process", str(number), *self.tls_files, pass_fds=[number])


def supervise(site: Site, queues: Sequence[str]) -> None:
    """A machine without workers also sweeps, so that a dead worker's job is seen to be waiting."""
    from roadqa.jobs.supervisor import Supervisor
    from roadqa.uploads.streams.listening import listening

    listening.begin()
    try:
        with Supervisor(queues) as supervisor:
            while "quick" in queues and "quick" not in supervisor.ready_queues():
                supervisor.tick()
                if not all(child.is_alive for child in [*site.children, *supervisor.workers]):
                    raise click.ClickException("RoadQA could not start. The cause is above.")
            if site.tls_files:
                invite_phones()
            _greet()
            while True:
                supervisor.tick()
                site.revive()
    finally:
        site.stop()


def _greet() -> None:
    from roadqa.accounts.setup import setup_path

    if path := setup_path():
        click.echo("Open this one-time link to create the first administrator:")
        click.echo(f"\n    {settings.PUBLIC_URL}{path}\n")
    click.echo(f"Data is kept in {settings.DATA_DIR}")
    click.echo(f"RoadQA is ready at {settings.PUBLIC_URL}/ (press Ctrl+C to stop)")
