"""Whether files are a robot's log, judged from their headings."""

from collections.abc import Sequence

from workers.contract import InputFile, Inspection
from workers.formats.text import HEAD_BYTES
from workers.layers.logs.bundle import opened
from workers.layers.logs.roles import (
    ACCEL,
    GYRO,
    SPEED,
    TOF,
    Source,
    is_wheel,
    names_ranger,
    sources_in,
)
from workers.refusals import Refusal

# Above a GPX track's claim to be a centreline, since a log may come with one.
WHOLE = 0.97
# Part of a log is claimed so that its owner learns what it lacks.
ONE_SENSOR, ACCESSORY = 0.9, 0.35


def recognise(files: Sequence[InputFile]) -> Inspection | None:
    try:
        with opened(files, 4 * HEAD_BYTES) as bundle:
            found = [pair for table in bundle.tables for pair in sources_in(table)]
    except (Refusal, OSError):
        return None
    sources = dict(reversed(found))
    if main := sources.get(GYRO) or sources.get(ACCEL):
        confidence = WHOLE if {GYRO, ACCEL} <= sources.keys() else ONE_SENSOR
    elif main := next((one for role, one in found if _is_accessory(role, one)), None):
        confidence = ACCESSORY
    else:
        return None
    return Inspection(
        method="survey",
        kind="Robot log" if confidence == WHOLE else "Part of a robot log",
        confidence=confidence,
        columns=[heading[:200] for heading in main.table.headings],
        preview=main.table.layout.preview(),
    )


def _is_accessory(role: str, source: Source) -> bool:
    return (role == TOF and names_ranger(source)) or (role == SPEED and is_wheel(source))
