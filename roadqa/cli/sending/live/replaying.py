"""One parcel as one stream. Its own bytes go along, so that the result is that of the file."""

import base64
import hashlib
import json
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from roadqa.cli.local_files import readable
from roadqa.cli.sending.connection import Answered, Connection, Unusable
from roadqa.cli.sending.live.readings import Json, Moment, layout_of, moments_of
from roadqa.cli.sending.parcels import Parcel
from roadqa.cli.sending.sender import FIRST_POLL_S, Sent, next_pause_s
from roadqa.cli.sending.transfer import plain_name
from workers.acoustics.spec import DriveSettings
from workers.contract import refuse_empty
from workers.layers.spec import SurveySettings
from workers.refusals import CannotRead, Refusal

REAL_TIME_BATCH_S, FAST_BATCH_S = 0.5, 20.0
PART_BYTES = 300_000


@dataclass
class Replayer:
    connection: Connection
    method: str | None
    given: Mapping[str, str]
    is_real_time: bool

    def replay(self, parcel: Parcel, patience_s: float) -> tuple[Sent, dict[str, Json]]:
        """With what the report needs to know of its method."""
        sent = Sent(parcel)
        try:
            return sent, self._follow(sent, self._stream(parcel), time.monotonic() + patience_s)
        except Unusable:
            raise
        except Refusal as refusal:
            sent.refusal = refusal
            return sent, {}

    def _stream(self, parcel: Parcel) -> str:
        files = [readable(str(path)) for path in parcel]
        refuse_empty(files)
        stream = self._open(self._opening(parcel, layout_of(files)), parcel)
        address = f"{self.connection.project}streams/{stream['id']}/"
        batch_s = REAL_TIME_BATCH_S if self.is_real_time else FAST_BATCH_S
        try:
            moments = moments_of(files, stream["settings"], batch_s)
        except Refusal:
            self._post(f"{address}close/", {})
            raise
        sent_count = self._send(address, _with_parts(moments, parcel), stream["next"])
        self._post(f"{address}close/", {"batches": sent_count})
        return address

    def _opening(self, parcel: Parcel, layout: Json) -> Json:
        method, known = (
            ("drive", DriveSettings) if "audio" in layout else ("survey", SurveySettings)
        )
        if self.method not in (None, "", method):
            message = f"{parcel[0]} cannot be streamed as {self.method}. Send it without --live."
            raise CannotRead("not_a_stream", message)
        said: Json = {"settings": {}, "details": {}}
        for name, value in self.given.items():
            said["settings" if name in known.model_fields else "details"][name] = value or None
        names = [plain_name(path) for path in parcel]
        return {"name": names[0][-100:], "files": names, **layout, **said}

    def _open(self, opening: Json, parcel: Parcel) -> Json:
        """The key comes from the content, so that a replay which was cut off goes on."""
        digest = hashlib.sha256(json.dumps([opening, self.is_real_time]).encode())
        for path in parcel:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        keys = (f"{digest.hexdigest()[:40]}-{attempt}" for attempt in count())
        streams = f"{self.connection.project}streams/"
        try:
            opened = (self._post(streams, opening | {"key": key}) for key in keys)
            return next(stream for stream in opened if stream["state"] == "open")
        except Answered as refusal:
            if refusal.status != 404:
                raise
            where = f"{self.connection.url}/{self.connection.project}"
            message = f"{where} is no project that this token may see. Check --url and --project."
            raise Unusable("no_such_project", message) from refusal

    def _send(self, address: str, batches: Iterator[tuple[Json, float]], first: int) -> int:
        number, zero_s = -1, None
        for number, (batch, end_s) in enumerate(batches):
            if number < first:
                continue
            zero_s = time.monotonic() - end_s if zero_s is None else zero_s
            if self.is_real_time:
                time.sleep(max(zero_s + end_s - time.monotonic(), 0))
            self._post(f"{address}batches/", batch | {"number": number})
        return number + 1

    def _follow(self, sent: Sent, address: str, deadline: float) -> dict[str, Json]:
        pause_s = FIRST_POLL_S
        while True:
            stream = self.connection.request("GET", address).json()
            if stream["submission"]:
                sent.take(stream["submission"])
            is_pending = stream["state"] != "closed" or sent.is_active
            if not is_pending or time.monotonic() > deadline:
                break
            time.sleep(pause_s := next_pause_s(pause_s))
        sent.note = "" if sent.submission else "Streamed. With --wait, the result is printed here."
        described = {"name": stream["method"], "details": {"properties": {}}}
        return {stream["method"]: described | {"quantities": stream["quantities"]}}

    def _post(self, address: str, body: Json) -> Json:
        return self.connection.request("POST", address, json=body).json()


def _with_parts(moments: Iterator[Moment], parcel: Parcel) -> Iterator[tuple[Json, float]]:
    """The main file keeps pace with the readings. Its companions go first, and whole."""
    for index, path in enumerate(parcel[1:], 1):
        for part in _parts(path, index, 0, path.stat().st_size):
            yield part, 0.0
    size, done, end_s = parcel[0].stat().st_size, 0, 0.0
    for moment in moments:
        reach, end_s = round(size * moment.share), moment.end_s
        parts = _parts(parcel[0], 0, done, reach)
        yield moment.readings | next(parts, {}), end_s
        yield from ((part, end_s) for part in parts)
        done = reach
    yield from ((part, end_s) for part in _parts(parcel[0], 0, done, size))


def _parts(path: Path, index: int, start: int, stop: int) -> Iterator[Json]:
    with path.open("rb") as file:
        file.seek(start)
        while data := file.read(min(PART_BYTES, stop - file.tell())):
            yield {"part": {"file": index, "data": base64.b64encode(data).decode()}}
