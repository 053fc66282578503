"""`roadqa send`: files into a project, through the public API."""

import json
import math
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from roadqa.cli.options import set_option
from roadqa.cli.sending import report
from roadqa.cli.sending.connection import Connection
from roadqa.cli.sending.parcels import parcels_of
from roadqa.cli.sending.sender import Sender, Sent
from roadqa.cli.summary import REFUSED, refuse
from workers.refusals import CannotRead, Refusal

# An empty or wrong-kind file is known as one within moments, unless the workers are busy.
RECOGNITION_S = 15


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@click.option("--url", required=True, envvar="ROADQA_URL", show_envvar=True, help="The server.")
@click.option("--token", required=True, envvar="ROADQA_TOKEN", show_envvar=True, help="API token.")
@click.option("--project", required=True, type=click.IntRange(min=1), metavar="ID", help="Its id.")
@click.option("--method", metavar="METHOD", help="Left out, each file's kind is recognised.")
@set_option
@click.option("--wait", is_flag=True, help="Wait for the results, and print them.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def send(
    paths: Sequence[str],
    url: str,
    token: str,
    project: int,
    method: str | None,
    settings: Mapping[str, str],
    wait: bool,
    as_json: bool,
) -> None:
    """Send files or folders to a project. Exits with 2 if any file is refused.

    --set also takes what is known of the tests, such as site, station, direction, lane,
    wheel_path, date and mix.
    """
    try:
        sender = Sender(Connection(url, token.strip(), project), method, settings)
        batch = _send_all(sender, paths)
        recognised_by = math.inf if wait else time.monotonic() + RECOGNITION_S
        for sent in batch:
            sender.follow(sent, recognised_by)
            if not as_json:
                _print(sender, sent)
    except Refusal as refusal:
        refuse(refusal, as_json)
    if as_json:
        click.echo(json.dumps({"results": [report.as_json(sent) for sent in batch]}))
    if any(sent.refusal for sent in batch):
        raise click.exceptions.Exit(REFUSED)


def _send_all(sender: Sender, paths: Sequence[str]) -> list[Sent]:
    if not (parcels := parcels_of(map(Path, paths))):
        raise CannotRead("missing_file", f"{paths[0]} holds no files. Check the folder's name.")
    return [sender.send(parcel) for parcel in parcels]


def _print(sender: Sender, sent: Sent) -> None:
    project_url = f"{sender.connection.url}/{sender.connection.project}"
    click.echo(report.as_text(sent, sender.methods, project_url), err=sent.refusal is not None)
