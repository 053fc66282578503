"""What an archive of pooled records holds, and writing one. Light enough for the web process."""

import json
import zipfile
from collections.abc import Iterable, Mapping
from typing import IO, Any

from workers.coating.pooling.entries import Entry

ABOUT, RECORDS = "roadqa-pool.json", "records.jsonl"
FORMAT = 1
PHOTO, STONES, CLASSES, LABELS = "photo.jpg", "stones.png", "classes.png", "labels.png"
EXCHANGED = (PHOTO, STONES, CLASSES, LABELS)
# Made from the others, wherever they arrive.
MASK, THUMBNAIL = "mask.png", "thumbnail.jpg"


def write_archive(
    stream: IO[bytes],
    records: Iterable[Mapping[str, Any]],
    images: Iterable[tuple[str, str, bytes]],
    is_simulated: bool,
) -> None:
    """An image is a record's id, a name and content. No member carries its file's time."""
    with zipfile.ZipFile(stream, "w") as archive:
        about = {"format": FORMAT, "simulated": is_simulated}
        archive.writestr(zipfile.ZipInfo(ABOUT), json.dumps(about))
        listing = zipfile.ZipInfo(RECORDS)
        listing.compress_type = zipfile.ZIP_DEFLATED
        with archive.open(listing, "w") as lines:
            for record in records:
                fields = {name: record[name] for name in Entry.model_fields}
                lines.write(json.dumps(fields).encode() + b"\n")
        for record_id, name, content in images:
            archive.writestr(zipfile.ZipInfo(member_name(record_id, name)), content)


def member_name(record_id: str, name: str) -> str:
    return f"images/{record_id}/{name}"
