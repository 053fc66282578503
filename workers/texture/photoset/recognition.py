"""Whether files are a photoset, and when and where it was taken. No pixels are decoded."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from workers.contract import InputFile, Inspection
from workers.formats.photos import PhotoFacts, is_photo, read_facts
from workers.refusals import Refusal
from workers.texture.photoset.spec import FEWEST_PHOTOS, MOST_PHOTOS

# Photos of anything else look the same until they are opened.
LIKELY = 0.7


def recognise(files: Sequence[InputFile]) -> Inspection | None:
    if len(files) < FEWEST_PHOTOS or not all(map(is_photo, files)):
        return None
    photos = []
    for file in files[:MOST_PHOTOS]:
        with suppress(Refusal):
            photos.append(read_facts(file))
    return Inspection("photoset", f"{len(files)} photos", LIKELY, facts=when_and_where(photos))


def when_and_where(photos: Sequence[PhotoFacts]) -> dict[str, Any]:
    """The time of the first photo, and the best fix of any."""
    clocks = [photo.taken_at for photo in photos if photo.taken_at]
    first = min(clocks, key=lambda clock: clock.replace(tzinfo=None), default=None)
    placed = [photo for photo in photos if photo.latitude is not None]
    best = min(placed, key=lambda photo: photo.accuracy_m or float("inf"), default=PhotoFacts(0, 0))
    return PhotoFacts(0, 0, first, best.latitude, best.longitude, best.accuracy_m).when_and_where()
