"""`roadqa send`: files into a project, through the public API."""

import json
import math
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import click

from roadqa.cli.options import server_options, set_option
from roadqa.cli.sending import report
from roadqa.cli.sending.connection import Connection, Unusable
from roadqa.cli.sending.parcels import is_photo_name, parcels_of, sets_of
from roadqa.cli.sending.photos import send_photos
from roadqa.cli.sending.sender import Sender, Sent
from roadqa.cli.sending.watching import Watch
from roadqa.cli.summary import REFUSED, refusal_text, refuse
from workers.formats.photo_names import MOST_IN_A_DROP
from workers.refusals import CannotRead, Refusal

# An empty or wrong-kind file is known as one within moments, unless the workers are busy.
RECOGNITION_S = 15


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@server_options
@click.option("--method", metavar="METHOD", help="Left out, each file's kind is recognised.")
@set_option
@click.option("--wait", is_flag=True, help="Wait for the results, and print them.")
@click.option("--watch", is_flag=True, help="Keep sending what appears in these folders.")
@click.option(
    "--settle",
    type=click.FloatRange(min=0),
    default=10,
    metavar="SECONDS",
    help="With --watch: how long a file must stay unchanged. Default: 10.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def send(
    paths: Sequence[str],
    url: str,
    token: str,
    project: int,
    method: str | None,
    settings: Mapping[str, str],
    wait: bool,
    watch: bool,
    settle: float,
    as_json: bool,
) -> None:
    """Send files or folders to a project. Exits with 2 if any file is refused.

    Photos are sorted into sets. With --method photoset, the files named are one set.

    --set also takes what is known of the tests, such as site, station, direction, lane,
    wheel_path, date and mix.
    """
    if watch and not all(Path(path).is_dir() for path in paths):
        raise click.UsageError("--watch takes folders that exist.")

    def deliver(chosen: Sequence[str | Path]) -> list[Sent]:
        sender = Sender(Connection(url, token.strip(), project), method, settings)
        with closing(sender.connection.client):
            return _deliver(sender, chosen, method, math.inf if wait else RECOGNITION_S, as_json)

    try:
        if watch:
            _keep_delivering(Watch(list(map(Path, paths)), settle), deliver)
        elif any(sent.refusal for sent in deliver(paths)):
            raise click.exceptions.Exit(REFUSED)
    except Refusal as refusal:
        refuse(refusal, as_json)


def _keep_delivering(watch: Watch, deliver: Callable[[Sequence[Path]], list[Sent]]) -> None:
    """It outlasts a refused file and a server that is away, but not a wrong token."""
    click.echo("Watching. Press Ctrl+C to stop.", err=True)
    for batch in watch.batches():
        try:
            deliver(batch)
        except Unusable as refusal:
            if refusal.code != "unreachable":
                raise
            click.echo(f"The server is away. Files that wait: {len(batch)}.", err=True)
            continue
        except Refusal as refusal:
            click.echo(refusal_text(refusal), err=True)
        watch.done(batch)


def _deliver(
    sender: Sender,
    paths: Sequence[str | Path],
    method: str | None,
    patience_s: float,
    as_json: bool,
) -> list[Sent]:
    batch = _send_all(sender, paths, method, patience_s)
    recognised_by = time.monotonic() + patience_s
    for sent in batch:
        sender.follow(sent, recognised_by)
        if not as_json:
            _print(sender, sent)
    if as_json:
        click.echo(json.dumps({"results": [report.as_json(sent) for sent in batch]}))
    return batch


def _send_all(
    sender: Sender, paths: Sequence[str | Path], method: str | None, patience_s: float
) -> list[Sent]:
    # A tray's mask or bare photo must stay with it, which sorting would not do.
    names_files = not {"mask", "bare_photo"}.isdisjoint(sender.instructions["settings"])
    is_one_set = method == "photoset" or names_files
    is_sorted = method in (None, "", "coating") and not is_one_set
    if not (parcels := (sets_of if is_one_set else parcels_of)(map(Path, paths))):
        raise CannotRead("missing_file", f"{paths[0]} holds no files. Check the folder's name.")
    photos = [parcel[0] for parcel in parcels if is_sorted and is_photo_name(parcel[0])]
    batch = [
        sender.send(parcel) for parcel in parcels if not (is_sorted and is_photo_name(parcel[0]))
    ]
    for start in range(0, len(photos), MOST_IN_A_DROP):
        batch += send_photos(sender, photos[start : start + MOST_IN_A_DROP], patience_s)
    return batch


def _print(sender: Sender, sent: Sent) -> None:
    project_url = f"{sender.connection.url}/{sender.connection.project}"
    click.echo(report.as_text(sent, sender.methods, project_url), err=sent.refusal is not None)
