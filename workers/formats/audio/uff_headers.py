"""Finding the data set 58 records of a Universal File, without reading their values."""

import mmap
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from dateutil import parser

from workers.contract import InputFile
from workers.formats.audio.recording import damaged
from workers.refusals import CannotRead

MAX_DATA_SETS = 2000
HEADER_LINES = 11
TIME_RESPONSE, GENERAL, TIME_AXIS = 1, 0, 17
REAL_BYTES = {2: 4, 4: 8}
USUAL_RATES_HZ = (96_000, 102_400, 131_072, 176_400, 192_000, 204_800, 262_144, 384_000)

_OPENING = re.compile(rb"-1 *\r?\n *(\d+)(b?)([^\n]*)\n")
_CLOSING = re.compile(rb"\n {0,5}-1 *(\r?\n|\Z)")
_LINES = re.compile(rb"(?:[^\n]{0,200}\n){%d}" % HEADER_LINES)


@dataclass(frozen=True)
class Record:
    """`dtype` is empty for text. The values lie between the two byte positions."""

    is_time: bool
    name: str
    unit: str
    count: int
    rate_hz: int
    start: datetime | None
    dtype: str
    first_byte: int
    last_byte: int


def records_of(file: InputFile) -> list[Record]:
    with (
        file.path.open("rb") as stream,
        mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        try:
            return list(_records(file, data))
        except (ValueError, IndexError, OverflowError) as error:
            raise damaged(file, "a record's header cannot be read") from error


def _records(file: InputFile, data: mmap.mmap) -> Iterator[Record]:
    position = 0
    for _ in range(MAX_DATA_SETS):
        if not (opening := _OPENING.search(data, position)):
            return
        position = opening.end()
        if opening[1] == b"58":
            record = _record(data, position, opening[3].split() if opening[2] else None)
            position = record.last_byte
            yield record
            if record.dtype:
                position = data.find(b"-1", position) + 2 if position < len(data) else position
                position = max(position, record.last_byte)
                continue
        closing = _CLOSING.search(data, position - 1)
        position = closing.end() if closing else len(data)
    raise CannotRead(
        "too_large",
        f"{file.name} has over {MAX_DATA_SETS:,} data sets. Export the microphones' records alone.",
    )


def _record(data: mmap.mmap, position: int, binary: list[bytes] | None) -> Record:
    if not (header := _LINES.match(data, position)):
        raise ValueError("The header is incomplete.")
    lines = [line.decode("utf-8", "replace").rstrip() for line in header[0].split(b"\n")]
    kind, count, is_even, _, step = lines[6].upper().replace("D", "E").split()[:5]
    function, axis = int(lines[5][:5]), int(lines[7].split()[0])
    is_time = function == TIME_RESPONSE or (function == GENERAL and axis == TIME_AXIS)
    is_time = is_time and int(kind) in REAL_BYTES and int(is_even) == 1 and float(step) > 0
    if binary:
        dtype = f"{'<' if int(binary[0]) == 1 else '>'}f{REAL_BYTES.get(int(kind), 4)}"
        # Some writers misstate the byte count, so a time record's own count is trusted.
        size = int(count) * REAL_BYTES[int(kind)] if is_time else int(binary[3])
        last_byte = min(len(data), header.end() + max(0, size))
    else:
        closing = _CLOSING.search(data, header.end() - 1)
        dtype, last_byte = "", closing.start() + 1 if closing else len(data)
    return Record(
        is_time=is_time,
        name=_stated(lines[5][31:41]) or _stated(lines[0]),
        unit=_stated(lines[8][46:]),
        count=int(count),
        rate_hz=_rate_hz(float(step)) if is_time else 0,
        start=_stamp(lines[2]),
        dtype=dtype,
        first_byte=header.end(),
        last_byte=last_byte,
    )


def _stated(text: str) -> str:
    text = "".join(filter(str.isprintable, text)).strip().replace("/s\ufffd", "/s²")
    return "" if text.upper() == "NONE" else text


def _rate_hz(step_s: float) -> int:
    """The step has six digits, too few to give a high rate to the hertz."""
    return next(
        (rate for rate in USUAL_RATES_HZ if abs(rate * step_s - 1) < 1e-5), round(1 / step_s)
    )


def _stamp(text: str) -> datetime | None:
    """The format's own spelling names the month, so day and month cannot be confused."""
    if not re.fullmatch(r"\s*\d\d?[-/ ][A-Za-z]{3}[-/ ]\d{2,4} +\d\d?:\d\d:\d\d(\.\d+)?", text):
        return None
    try:
        return parser.parse(text, dayfirst=True)
    except ValueError:
        return None
