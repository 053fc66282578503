"""Whether photos show a tray of stones, judged at a reduced size."""

from collections.abc import Sequence

from workers.coating.faults import LEAST_SHEET_SHARE, refuse_other_than_tray
from workers.coating.finding.sheet import find_sheet
from workers.coating.finding.stones import find_aggregate
from workers.coating.frames import roles_of
from workers.coating.spec import CoatingSettings
from workers.contract import InputFile, Inspection
from workers.formats.photos import is_photo, read_facts, read_photo
from workers.refusals import Refusal

# Above a photoset's, which is a guess from the number of photos alone.
LIKELY = 0.8
GLANCE_PX = 1200


def recognise(files: Sequence[InputFile]) -> Inspection | None:
    """A blurred tray counts, and so do several trays, so that the refusal names the real cause."""
    if not all(map(is_photo, files)):
        return None
    try:
        roles = roles_of(files, CoatingSettings())
        if not (roles.mask or any(map(_shows_a_tray, roles.lights[:2]))):
            return None
        facts = read_facts(roles.lights[0]).when_and_where()
    except Refusal:
        return None
    kind = "Tray of stones" if len(files) == 1 else f"Tray of stones in {len(files)} photos"
    return Inspection("coating", kind, LIKELY, facts=facts)


def _shows_a_tray(file: InputFile) -> bool:
    photo = read_photo(file, GLANCE_PX)
    sheet = find_sheet(photo) if min(photo.shape[:2]) >= 32 else None
    if sheet is None or sheet.share < LEAST_SHEET_SHARE:
        return False
    try:
        refuse_other_than_tray(file.name, photo, sheet, find_aggregate(photo, sheet))
    except Refusal:
        return False
    return True
