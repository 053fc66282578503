"""A day's photos go as one batch, which the server sorts into sets."""

import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from roadqa.cli.sending.connection import Unusable, refusal_from
from roadqa.cli.sending.parcels import Parcel
from roadqa.cli.sending.sender import ACTIVE_STATES, FIRST_POLL_S, Sender, Sent, next_pause_s
from roadqa.cli.sending.transfer import plain_name
from workers.refusals import Refusal

SORTING = "Sent, and being sorted into sets. With --wait, the results are printed here."
LEFT_OUT = "Already in the project, where someone left it out of its set."


def send_photos(sender: Sender, photos: Parcel, patience_s: float) -> Iterator[Sent]:
    """One for each set and lone photo, and one for each file that is refused."""
    paths: dict[int, Parcel] = defaultdict(list)
    for path in photos:
        try:
            paths[sender.upload([path])[0]["upload"]].append(path)
        except Unusable:
            raise
        except Refusal as refusal:
            yield Sent([path], refusal=refusal)
    if paths:
        try:
            yield from _sets(sender, _sorted(sender, paths, patience_s), paths)
        except Unusable:
            raise
        except Refusal as refusal:
            yield Sent([path for copies in paths.values() for path in copies], refusal=refusal)


def _sorted(sender: Sender, paths: dict[int, Parcel], patience_s: float) -> dict[str, Any]:
    connection, address = sender.connection, f"{sender.connection.project}photos/batches/"
    files = [{"upload": pk, "name": _with_folder(copies[0])} for pk, copies in paths.items()]
    said = {part: sender.instructions[part] for part in ("method", "settings", "details")}
    batch = connection.request("POST", address, json={"files": files, **said}).json()
    pause_s, sorted_by = FIRST_POLL_S, time.monotonic() + patience_s
    while batch["state"] in ACTIVE_STATES and time.monotonic() < sorted_by:
        time.sleep(pause_s := next_pause_s(pause_s))
        batch = connection.request("GET", f"{address}{batch['id']}/").json()
    if batch["problem"]:
        raise refusal_from(batch["problem"])
    if batch["state"] == "cancelled":
        raise Refusal("cancelled", "Someone cancelled the sorting. Send the photos again to retry.")
    return batch


def _sets(sender: Sender, batch: dict[str, Any], paths: dict[int, Parcel]) -> Iterator[Sent]:
    if batch["state"] in ACTIVE_STATES:
        yield Sent([path for copies in paths.values() for path in copies], note=SORTING)
        return
    members: dict[int, Parcel] = defaultdict(list)
    for photo in batch["photos"]:
        if photo["submission"]:
            members[photo["submission"]] += paths[photo["upload"]]
        elif photo["problem"]:
            yield Sent(paths[photo["upload"]], refusal=refusal_from(photo["problem"]))
        else:
            yield Sent(paths[photo["upload"]], note=LEFT_OUT)
    for pk, parcel in members.items():
        sent = Sent(parcel)
        sent.take(sender.connection.request("GET", f"{sender.submissions}{pk}/").json())
        sent.submission["duplicate"] = sent.submission["created_at"] < batch["created_at"]
        yield sent


def _with_folder(path: Path) -> str:
    return f"{plain_name(path.absolute().parent)}/{plain_name(path)}"
