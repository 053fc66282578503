"""What libsndfile does not tell of a WAV: its BWF time stamp (EBU 3285), and if it is whole."""

import re
import struct
from dataclasses import dataclass
from datetime import datetime, timedelta

from workers.contract import InputFile

MAX_CHUNKS = 200
# Writers that stream leave this in place of a size, and so does RF64.
NO_SIZE = 0xFFFFFFFF
STAMP_OFFSET, STAMP = 320, struct.Struct("<10s8sQ")
CLOCKS_AGREE_S = 2
DAY_S = 86_400


@dataclass
class WaveFacts:
    start: datetime | None = None
    is_cut_short: bool = False


def wave_facts(file: InputFile, rate_hz: int, duration_s: float) -> WaveFacts:
    facts, long_size, file_size = WaveFacts(), 0, file.path.stat().st_size
    with file.path.open("rb") as stream:
        position = 12
        for _ in range(MAX_CHUNKS):
            if position + 8 > file_size:
                break
            stream.seek(position)
            name, size = struct.unpack("<4sI", stream.read(8))
            body = stream.read(min(size, STAMP_OFFSET + STAMP.size))
            if name == b"ds64":
                long_size = int.from_bytes(body[8:16], "little")
            elif name == b"bext" and len(body) == STAMP_OFFSET + STAMP.size:
                facts.start = _start(body[STAMP_OFFSET:], rate_hz, duration_s)
            elif name == b"data":
                size = long_size if size == NO_SIZE else size
                facts.is_cut_short = position + 8 + size > file_size
            position += 8 + size + size % 2
    return facts


def _start(stamp: bytes, rate_hz: int, duration_s: float) -> datetime | None:
    """The sample count since midnight is finer than the clock, but may be free-running time code.

    It is used where the clock, written at the recording's start or end, bears it out.
    """
    date, time, samples = STAMP.unpack(stamp)
    day, clock = re.findall(rb"\d+", date), re.findall(rb"\d+", time)
    try:
        year, month, day_of_month = map(int, day)
        midnight = datetime(year, month, day_of_month)
    except (ValueError, OverflowError):
        return None
    counted_s = samples / rate_hz
    if len(clock) != 3:
        return midnight + timedelta(seconds=counted_s) if 0 < counted_s < DAY_S else None
    clock_s = int(clock[0]) * 3600 + int(clock[1]) * 60 + int(clock[2])
    if clock_s > DAY_S or year > 9000:
        return None
    agrees = min(abs(counted_s + late_s - clock_s) for late_s in (0, duration_s)) <= CLOCKS_AGREE_S
    return midnight + timedelta(seconds=counted_s if agrees else clock_s)
