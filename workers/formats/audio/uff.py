"""Universal File data set 58, as text or binary: each time record is a channel.

Values are read in blocks, since an hour of one microphone is 2.4 GB as text.
"""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from workers.contract import InputFile, Notice
from workers.formats.audio.recording import BLOCK_FRAMES, Recording, damaged
from workers.formats.audio.uff_headers import Record, records_of
from workers.refusals import CannotRead

TEXT_BYTES = 2**20
# Values fill their fixed width when the exponent has three digits.
_RUN_TOGETHER = re.compile(rb"(?<=\d)(?=-)")


def open_uff(file: InputFile) -> Recording:
    records = [record for record in records_of(file) if record.is_time]
    if not records:
        raise CannotRead(
            "no_time_record",
            f"{file.name} holds no evenly sampled time record, only such data as a spectrum. "
            "Export the microphone's time signal (throughput) as data set 58.",
        )
    lead = max(records, key=lambda record: (record.unit.lower() == "pa", record.rate_hz))
    channels = [
        each for each in records if (each.rate_hz, each.count) == (lead.rate_hz, lead.count)
    ]
    for record in channels:
        least_bytes = np.dtype(record.dtype).itemsize if record.dtype else 8
        if record.last_byte - record.first_byte < least_bytes * record.count:
            raise _too_few(file, record)
    return Recording(
        file,
        format="UFF58",
        rate_hz=lead.rate_hz,
        channels=len(channels),
        frames=lead.count,
        source=partial(_pieces, file, channels),
        start=lead.start,
        units=tuple(record.unit for record in channels),
        channel_names=tuple(record.name for record in channels),
        notices=_left_out(file, len(records) - len(channels)),
    )


def _left_out(file: InputFile, count: int) -> tuple[Notice, ...]:
    message = (
        f"{file.name} has {count} more time record(s) of another rate or length, which were left "
        "out. To analyse one, export it alone."
    )
    return (Notice("records_left_out", message),) if count else ()


def _too_few(file: InputFile, record: Record) -> CannotRead:
    return damaged(file, f"its header promises {record.count:,} samples, and it holds fewer")


def _pieces(file: InputFile, records: list[Record], first_frame: int) -> Iterator[np.ndarray]:
    readers = [(_binary if each.dtype else _text)(file, each, first_frame) for each in records]
    held = [np.empty(0, np.float32)] * len(readers)
    position = first_frame
    while position < records[0].count:
        for index, reader in enumerate(readers):
            while not len(held[index]):
                if (values := next(reader, None)) is None:
                    raise _too_few(file, records[index])
                held[index] = values
        count = min(map(len, held))
        yield np.column_stack([values[:count] for values in held])
        held, position = [values[count:] for values in held], position + count


def _binary(file: InputFile, record: Record, first_frame: int) -> Iterator[np.ndarray]:
    with file.path.open("rb") as stream:
        stream.seek(record.first_byte + first_frame * np.dtype(record.dtype).itemsize)
        for position in range(first_frame, record.count, BLOCK_FRAMES):
            count = min(BLOCK_FRAMES, record.count - position)
            yield _single(np.fromfile(stream, record.dtype, count))


def _text(file: InputFile, record: Record, first_frame: int) -> Iterator[np.ndarray]:
    with file.path.open("rb") as stream:
        stream.seek(record.first_byte)
        while (left := record.last_byte - stream.tell()) > 0:
            text = (stream.read(min(left, TEXT_BYTES)) + stream.readline(200))[:left]
            values = _numbers(file, text)
            yield values[first_frame:]
            first_frame = max(0, first_frame - len(values))


def _numbers(file: InputFile, text: bytes) -> np.ndarray:
    try:
        return _single(np.array(text.split(), float))
    except ValueError:
        text = _RUN_TOGETHER.sub(b" ", text.upper().replace(b"D", b"E").replace(b",", b"."))
    try:
        return _single(np.array(text.split(), float))
    except ValueError as error:
        raise damaged(file, "some of its samples are not numbers") from error


def _single(values: np.ndarray) -> np.ndarray:
    # What overflows is refused with the other unusable samples.
    with np.errstate(over="ignore", invalid="ignore"):
        return values.astype(np.float32)
