"""A recording that has been opened: what it says of itself, and its samples on demand."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from workers.contract import InputFile, Notice
from workers.formats.audio.resampling import resampled
from workers.refusals import CannotRead

BLOCK_FRAMES = 2**18
# Far above any pressure or acceleration, and low enough to be squared and summed in float32.
LARGEST_SAMPLE = 1e9

# Takes a first frame, and gives (frames, channels) pieces of any size from there on.
Source = Callable[[int], Iterable[np.ndarray]]


@dataclass(frozen=True)
class Recording:
    file: InputFile
    format: str
    rate_hz: int
    channels: int
    frames: int
    source: Source
    # With no time zone where the file gives only the recorder's own clock.
    start: datetime | None = None
    # One for each channel, where the file states them.
    units: tuple[str, ...] = ()
    channel_names: tuple[str, ...] = ()
    # None for floating-point samples, which have no ceiling.
    full_scale: float | None = None
    notices: tuple[Notice, ...] = ()

    @property
    def duration_s(self) -> float:
        return self.frames / self.rate_hz

    def unit(self, channel: int = 0) -> str:
        return self.units[channel] if self.units else ""

    def pa_per_unit(self, channel: int = 0) -> float | None:
        """Known only where the file states a unit of pressure."""
        unit = self.unit(channel)
        spelled = {"pa": 1.0, "pascal": 1.0, "n/m2": 1.0, "n/m^2": 1.0, "n/m²": 1.0, "kpa": 1e3}
        return 1e-3 if unit == "mPa" else spelled.get(unit.lower())

    def blocks(
        self, start_s: float = 0, end_s: float | None = None, block_frames: int = BLOCK_FRAMES
    ) -> Iterator[np.ndarray]:
        """Float32 arrays of (block_frames, channels). Only the last may be shorter."""
        first = max(0, round(start_s * self.rate_hz))
        last = self.frames if end_s is None else min(self.frames, round(end_s * self.rate_hz))
        if last <= first:
            return
        for block in _regrouped(self.source(first), block_frames, last - first):
            if not max(block.max(), -block.min()) <= LARGEST_SAMPLE:
                raise damaged(self.file, "some of its samples are not usable numbers")
            yield block

    def mono(
        self,
        channel: int = 0,
        rate_hz: float | None = None,
        start_s: float = 0,
        end_s: float | None = None,
    ) -> Iterator[np.ndarray]:
        """One channel, counted from 0, in flat blocks of varying length at `rate_hz`."""
        blocks = (np.ascontiguousarray(block[:, channel]) for block in self.blocks(start_s, end_s))
        return resampled(blocks, self.rate_hz, rate_hz or self.rate_hz)


def damaged(file: InputFile, cause: str) -> CannotRead:
    return CannotRead(
        "damaged_audio",
        f"{file.name} is damaged or cut short: {cause}. Copy it again from the recorder.",
    )


def _regrouped(pieces: Iterable[np.ndarray], size: int, total: int) -> Iterator[np.ndarray]:
    held: list[np.ndarray] = []
    count = 0
    for piece in pieces:
        while len(piece) and total:
            part = piece[: min(size - count, total)]
            held.append(part)
            piece, count, total = piece[len(part) :], count + len(part), total - len(part)
            if count == size:
                yield held[0] if len(held) == 1 else np.concatenate(held)
                held, count = [], 0
        if not total:
            break
    if held:
        yield np.concatenate(held)
