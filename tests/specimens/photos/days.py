"""A day's photos as a phone would save them."""

import io
from functools import cache

from tests.fixtures.roads import north_of_start
from tests.workers.texture.photoset import sets


@cache
def photoset(spot, count=3, distance_m=None):
    """Names and contents, taken seconds apart, at an hour that goes by the spot."""
    position = distance_m and north_of_start(distance_m, 1.5)[::-1]
    files = []
    for number, image in enumerate(sets.photos(count, spot=spot)):
        exif = sets.exif_of(f"2026:05:04 {23 - spot}:50:{5 * number:02}", None, position, 4)
        saved = io.BytesIO()
        image.save(saved, "JPEG", quality=90, exif=exif.tobytes())
        files.append((f"IMG_{spot}{number}.jpg", saved.getvalue()))
    return files
