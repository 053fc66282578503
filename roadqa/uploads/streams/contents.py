"""Checking a batch against its stream's opening, and turning it into what is stored."""

import base64
import csv
import hashlib
import io
import json
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from roadqa.uploads.streams.models import Batch
from roadqa.uploads.streams.protocol import MOST_HOURS, Opening, StreamAudio, StreamBatch
from workers.refusals import Refusal

LARGEST_SAMPLE = 1e9


def batch_of(said: StreamBatch, opening: Opening) -> Batch:
    batch = Batch(number=said.number, fixes=said.fixes, part=b"")
    if opening.audio:
        batch.content, batch.count = _sound(said, opening.audio)
        batch.frame = said.frame if batch.count else None
    else:
        batch.content, batch.count = _rows(said, opening.columns or []), len(said.rows)
    if said.part:
        if said.part.file >= len(opening.files):
            raise _invalid(f"the opening names {len(opening.files)} file(s), counted from 0")
        batch.file, batch.part = said.part.file, _decoded(said.part.data, "part")
    head = json.dumps([batch.frame, batch.file, batch.fixes, len(batch.content)]).encode()
    batch.digest = hashlib.sha256(head + batch.content + batch.part).hexdigest()
    return batch


def csv_lines(rows: Iterable[Sequence[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _rows(said: StreamBatch, columns: list[str]) -> bytes:
    if said.samples or said.fixes:
        raise _invalid("a survey takes rows alone, with any position among their columns")
    for index, row in enumerate(said.rows):
        if len(row) != len(columns):
            raise _invalid(f"row {index} has {len(row)} values for {len(columns)} columns")
    return csv_lines(said.rows)


def _sound(said: StreamBatch, audio: StreamAudio) -> tuple[bytes, int]:
    if said.rows:
        raise _invalid("a drive takes samples and fixes, not rows")
    content = _decoded(said.samples, "samples")
    count, rest = divmod(len(content), audio.frame_bytes)
    if rest:
        raise _invalid(f"its samples are not whole frames of {audio.frame_bytes} bytes")
    if count and said.frame is None:
        raise _invalid("samples need `frame`, the count of frames recorded before them")
    if (said.frame or 0) + count > MOST_HOURS * 3600 * audio.rate_hz:
        raise _invalid(f"a drive may last {MOST_HOURS} hours, and `frame` lies past that")
    if (
        audio.sample_type == "f32"
        and not (abs(np.frombuffer(content, "<f4")) < LARGEST_SAMPLE).all()
    ):
        raise _invalid("some of its samples are not usable numbers")
    return content, count


def _decoded(text: str, field: str) -> bytes:
    try:
        return base64.b64decode(text, validate=True)
    except ValueError as error:
        raise _invalid(f"`{field}` is not base64") from error


def _invalid(cause: str) -> Refusal:
    return Refusal("invalid", f"This batch was not stored: {cause}.")
