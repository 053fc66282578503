"""Phone recordings, through FFmpeg."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial

import av
import numpy as np
from av.container import InputContainer

from workers.contract import InputFile
from workers.formats.audio.recording import Recording, damaged
from workers.refusals import CannotRead

# A decoder needs the packets before a spot to give that spot exactly.
RUN_UP_S = 0.5


def open_m4a(file: InputFile) -> Recording:
    with _container(file) as container:
        stream = container.streams.audio[0]
        first = next(container.decode(stream), None)
        if first is None or not stream.duration or not stream.time_base:
            raise damaged(file, "it holds no sound")
        # The stated duration includes the encoder's run-up, which is not played.
        ticks = stream.duration - max(0, stream.start_time or 0)
        frames = round(ticks * stream.time_base * first.sample_rate)
        return Recording(
            file,
            format="m4a",
            rate_hz=first.sample_rate,
            channels=first.layout.nb_channels,
            frames=frames,
            source=partial(_pieces, file, first.time or 0.0, first.sample_rate, frames),
            start=_created(container.metadata.get("creation_time", "")),
            full_scale=1.0,
        )


@contextmanager
def _container(file: InputFile) -> Iterator[InputContainer]:
    """The format is fixed, so that no file can have FFmpeg open another, as a playlist would."""
    try:
        with av.open(str(file.path), "r", format="mp4", metadata_errors="replace") as container:
            if not container.streams.audio:
                raise CannotRead(
                    "not_audio", f"{file.name} has no sound. Check that it is the right file."
                )
            yield container
    except (av.FFmpegError, ValueError) as error:
        raise damaged(file, "its sound cannot be decoded") from error


def _pieces(
    file: InputFile, origin_s: float, rate_hz: int, frames: int, first_frame: int
) -> Iterator[np.ndarray]:
    with _container(file) as container:
        if first_frame > RUN_UP_S * rate_hz:
            container.seek(round((origin_s + first_frame / rate_hz - RUN_UP_S) * av.time_base))
        as_float = av.AudioResampler("fltp")
        position = None
        for frame in container.decode(audio=0):
            if position is None:
                position = round(((frame.time or 0.0) - origin_s) * rate_hz)
            for part in as_float.resample(frame):
                yield part.to_ndarray().T[max(0, first_frame - position) :]
                position += part.samples
    if (position or 0) < frames - RUN_UP_S * rate_hz:
        raise damaged(file, "its sound ends early")


def _created(text: str) -> datetime | None:
    try:
        instant = datetime.fromisoformat(text)
    except ValueError:
        return None
    # An unset clock reads 1904 or 1970.
    return instant.replace(tzinfo=instant.tzinfo or UTC) if instant.year > 1970 else None
