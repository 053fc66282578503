"""Whether a file is a laser profile, from its first lines."""

from collections.abc import Sequence

from workers.contract import InputFile, Inspection


def recognise(files: Sequence[InputFile]) -> Inspection | None:
    return None
