"""Whether a file is a single photo, and when and where it was taken. No pixels are decoded."""

from collections.abc import Sequence

from workers.contract import InputFile, Inspection
from workers.formats.photos import is_photo, read_facts
from workers.refusals import Refusal

# A photo of anything else looks the same until it is opened.
LIKELY = 0.5


def recognise(files: Sequence[InputFile]) -> Inspection | None:
    if len(files) != 1 or not is_photo(files[0]):
        return None
    try:
        facts = read_facts(files[0]).when_and_where()
    except Refusal:
        facts = {}
    return Inspection("photo", "One photo", LIKELY, facts=facts)
