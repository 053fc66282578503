"""`roadqa send`: files into a project, through the public API."""

import json
import math
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from roadqa.cli.options import server_options, set_option
from roadqa.cli.sending import report
from roadqa.cli.sending.connection import Answered, Connection, Unusable
from roadqa.cli.sending.parcels import Parcel, is_photo_name, parcels_of, sets_of
from roadqa.cli.sending.photos import send_photos
from roadqa.cli.sending.sender import Sender, Sent
from roadqa.cli.sending.watching import Watch, memory_for
from roadqa.cli.summary import REFUSED, refusal_text, refuse
from workers.formats.photo_names import MOST_IN_A_DROP
from workers.refusals import CannotRead, Refusal

if TYPE_CHECKING:
    from roadqa.cli.sending.live.replaying import Replayer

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
@click.option("--live", is_flag=True, help="Replay a robot's log or a recording as a stream.")
@click.option("--real-time", is_flag=True, help="With --live: at the pace it was recorded.")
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
    live: bool,
    real_time: bool,
    as_json: bool,
) -> None:
    """Send files or folders to a project. Exits with 2 if any file is refused.

    Photos are sorted into sets. With --method photoset, the files named are one set.

    --set also takes what is known of the tests, such as site, station, direction, lane,
    wheel_path, date and mix.
    """
    if watch and not all(Path(path).is_dir() for path in paths):
        raise click.UsageError("--watch takes folders that exist.")
    if real_time and not live:
        raise click.UsageError("--real-time goes with --live.")

    def deliver(chosen: Sequence[str | Path]) -> list[Sent]:
        connection = Connection(url, token.strip(), project)
        with closing(connection.client):
            if live:
                # Imported here, since reading a file takes libraries that sending one does not.
                from roadqa.cli.sending.live.replaying import Replayer

                return _replay(
                    Replayer(connection, method, settings, real_time), chosen, wait, as_json
                )
            sender = Sender(connection, method, settings)
            return _deliver(sender, chosen, method, math.inf if wait else RECOGNITION_S, as_json)

    try:
        if watch:
            folders = list(map(Path, paths))
            memory = memory_for(url, project, folders)
            _keep_delivering(Watch(folders, settle, memory, method == "photoset"), deliver)
        elif any(sent.refusal for sent in deliver(paths)):
            raise click.exceptions.Exit(REFUSED)
    except Refusal as refusal:
        refuse(refusal, as_json)


def _keep_delivering(watch: Watch, deliver: Callable[[Sequence[Path]], list[Sent]]) -> None:
    """It outlasts a refused file and a server that is away, but not a wrong token or role."""
    click.echo("Watching. Press Ctrl+C to stop.", err=True)
    for batch in watch.batches():
        try:
            delivered = deliver(batch)
        except Unusable as refusal:
            if refusal.code != "unreachable":
                raise
            cause = refusal.__cause__
            click.echo(f"The server is away ({cause}). Files that wait: {len(batch)}.", err=True)
            continue
        except Refusal as refusal:
            click.echo(refusal_text(refusal), err=True)
            delivered = [Sent(batch, refusal=refusal)]
        watch.done(batch)
        for sent in delivered:
            if sent.refusal and _may_pass(sent.refusal):
                watch.put_off(sent.parcel, time.monotonic())


def _may_pass(refusal: Refusal) -> bool:
    """A full disk, a role that has just ended or a logger's lock says nothing of the file."""
    if isinstance(refusal, Answered):
        return refusal.status == 404 or refusal.status >= 500
    return refusal.code == "missing_file"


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
            _print(sender.connection, sender.methods, sent)
    return _ended(batch, as_json)


def _replay(
    replayer: "Replayer", paths: Sequence[str | Path], wait: bool, as_json: bool
) -> list[Sent]:
    batch = []
    for parcel in _some(parcels_of(map(Path, paths)), paths):
        sent, methods = replayer.replay(parcel, math.inf if wait else 0)
        batch.append(sent)
        if not as_json:
            _print(replayer.connection, methods, sent)
    return _ended(batch, as_json)


def _ended(batch: list[Sent], as_json: bool) -> list[Sent]:
    if as_json:
        click.echo(json.dumps({"results": [report.as_json(sent) for sent in batch]}))
    return batch


def _some(parcels: list[Parcel], paths: Sequence[str | Path]) -> list[Parcel]:
    if not parcels:
        raise CannotRead("missing_file", f"{paths[0]} holds no files. Check the folder's name.")
    return parcels


def _send_all(
    sender: Sender, paths: Sequence[str | Path], method: str | None, patience_s: float
) -> list[Sent]:
    # A tray's mask or bare photo must stay with it, which sorting would not do.
    names_files = not {"mask", "bare_photo"}.isdisjoint(sender.instructions["settings"])
    is_one_set = method == "photoset" or names_files
    is_sorted = method in (None, "", "coating") and not is_one_set
    parcels = _some((sets_of if is_one_set else parcels_of)(map(Path, paths)), paths)
    photos = [parcel[0] for parcel in parcels if is_sorted and is_photo_name(parcel[0])]
    batch = [
        sender.send(parcel) for parcel in parcels if not (is_sorted and is_photo_name(parcel[0]))
    ]
    for start in range(0, len(photos), MOST_IN_A_DROP):
        batch += send_photos(sender, photos[start : start + MOST_IN_A_DROP], patience_s)
    return batch


def _print(connection: Connection, methods: dict[str, report.Json], sent: Sent) -> None:
    project_url = f"{connection.url}/{connection.project}"
    click.echo(report.as_text(sent, methods, project_url), err=sent.refusal is not None)
