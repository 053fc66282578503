"""From a stream's batches to the files that a logger would have written. Only for workers."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from roadqa.uploads.store import plain_name
from roadqa.uploads.streams.contents import csv_lines
from roadqa.uploads.streams.models import Stream
from roadqa.uploads.streams.protocol import SAMPLE_TYPES, StreamAudio

SUBTYPES = {"s16": "PCM_16", "s32": "PCM_32", "f32": "FLOAT"}
FIX_COLUMNS = ("time", "latitude", "longitude", "speed (m/s)", "accuracy (m)")
READ_AT_ONCE = 32
LEAST_FIXES = 3

Named = list[tuple[Path, str]]


def assemble(stream: Stream, folder: Path) -> list[Named]:
    """The files that go together, the recording's first. None, for a stream that held nothing."""
    if own := _own_files(stream, folder):
        return [own]
    name = stream.name.replace("/", "-").replace("\\", "-")
    has_readings = stream.batches.filter(count__gt=0).exists()
    if not (audio := stream.opening.audio):
        return [[(_write_log(stream, folder / "log"), f"{name}.csv")]] if has_readings else []
    sound = [(_write_sound(stream, audio, folder / "sound"), f"{name}.wav")] if has_readings else []
    second_count = _write_track(stream, folder / "track")
    track = [(folder / "track", f"{name}.csv")] if second_count else []
    # Too short a track would be refused, and the sound with it, so it is kept apart.
    parcels = [sound + track] if second_count >= LEAST_FIXES else [sound, track]
    return [parcel for parcel in parcels if parcel]


def start_of(stream: Stream) -> datetime:
    return stream.opening.started_at or stream.opened_at


def samples_in(content: bytes | memoryview, audio: StreamAudio) -> np.ndarray:
    return np.frombuffer(content, SAMPLE_TYPES[audio.sample_type]).reshape(-1, audio.channels)


def _stored(stream: Stream, *fields: str) -> Iterator[Any]:
    """A few at a time, and with no read left open, so that the database can go on checkpointing."""
    last = -1
    while some := list(
        stream.batches.filter(number__gt=last).values_list("number", *fields)[:READ_AT_ONCE]
    ):
        yield from (each[1:] for each in some)
        last = some[-1][0]


def _own_files(stream: Stream, folder: Path) -> Named:
    for index, part in _stored(stream, "file", "part") if stream.opening.files else ():
        if index is not None:
            with (folder / str(index)).open("ab") as file:
                file.write(part)
    named = [(folder / str(n), plain_name(name)) for n, name in enumerate(stream.opening.files)]
    return [(path, name) for path, name in named if path.exists()]


def _write_log(stream: Stream, path: Path) -> Path:
    with path.open("wb") as file:
        file.write(csv_lines([stream.opening.columns or []]))
        file.writelines(content for (content,) in _stored(stream, "content"))
    return path


def _write_sound(stream: Stream, audio: StreamAudio, path: Path) -> Path:
    """Sound that never came is silence, so that the rest stays in step with the track."""
    layout = (audio.rate_hz, audio.channels, SUBTYPES[audio.sample_type])
    silence = np.zeros((audio.rate_hz, audio.channels), np.int16)
    with soundfile.SoundFile(path, "w", *layout, format="WAV") as sound:
        for frame, content in _stored(stream, "frame", "content"):
            while (lacking := (frame or 0) - sound.frames) > 0:
                sound.write(silence[:lacking])
            sound.write(samples_in(content, audio))
    return path


def _write_track(stream: Stream, path: Path) -> int:
    """Counts the different seconds that have a fix, until there are enough."""
    start = start_of(stream)
    times_s: set[int] = set()
    with path.open("wb") as file:
        file.write(csv_lines([FIX_COLUMNS]))
        for (fixes,) in _stored(stream, "fixes"):
            found = [fix for fix in fixes if fix[1] or fix[2]]
            times_s |= {round(fix[0]) for fix in found if len(times_s) < LEAST_FIXES}
            file.write(csv_lines([_stamp(start, fix[0]), *fix[1:]] for fix in found))
    return len(times_s)


def _stamp(start: datetime, time_s: float) -> str:
    return (start + timedelta(seconds=time_s)).isoformat(timespec="milliseconds")
