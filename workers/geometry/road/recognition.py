"""Whether files hold a centreline, judged from their names and first bytes."""

from collections.abc import Sequence

from workers.contract import InputFile, Inspection
from workers.formats.road_kinds import kind_of


def recognise(files: Sequence[InputFile]) -> Inspection | None:
    kinds = [kind for file in files if (kind := kind_of(file))]
    if not kinds:
        return None
    return Inspection("road", f"{kinds[0]} centreline", confidence=0.95)
