"""Each scan of a progressive JPEG is a pass over all its pixels, and may take only a few bytes."""

import re
from collections.abc import Iterator
from itertools import islice
from mmap import mmap

# Encoders write about 10, and at most 64.
MOST_SCANS = 100
# A 200 MB photo that was all metadata would have 3,000.
MOST_SEGMENTS = 10_000
START_OF_SCAN, END_OF_IMAGE = b"\xff\xda", b"\xff\xd9"
# Restart markers and stuffed bytes belong to a scan's data.
MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")


def has_too_many_scans(content: bytes | mmap) -> bool:
    """Decodes nothing. False for what is no JPEG."""
    if content[:3] != b"\xff\xd8\xff":
        return False
    markers = list(islice(_markers(content), MOST_SEGMENTS + 1))
    return len(markers) > MOST_SEGMENTS or markers.count(START_OF_SCAN) > MOST_SCANS


def _markers(content: bytes | mmap) -> Iterator[bytes]:
    """Not those in a thumbnail, nor in the film that a phone appends to a motion photo."""
    place, has_scan = 2, False
    while (found := MARKER.search(content, place)) and not (has_scan and found[0] == END_OF_IMAGE):
        yield found[0]
        has_scan |= found[0] == START_OF_SCAN
        place = found.end()
        if found[0] != END_OF_IMAGE:
            place += int.from_bytes(content[place : place + 2])
