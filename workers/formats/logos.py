"""An organisation's logo, drawn again as a small PNG."""

import io

from PIL import Image

from workers.formats.jpeg_scans import has_too_many_scans
from workers.formats.photos import DAMAGE, FORMATS, LONGEST_SIDE_PX, upright
from workers.refusals import CannotRead

LARGEST_PX = (900, 360)
MOST_PIXELS = 40_000_000
UNREADABLE = (
    "The logo is not a whole PNG or JPEG picture, or is far too large. Save it again as PNG."
)


def plain_png(content: bytes) -> bytes:
    """It keeps transparency, and nothing else but the pixels."""
    if has_too_many_scans(content):
        raise CannotRead("bad_logo", UNREADABLE)
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as sent:
            if sent.width * sent.height > MOST_PIXELS or max(sent.size) > LONGEST_SIDE_PX:
                raise CannotRead("bad_logo", UNREADABLE)
            logo = upright(sent).convert("RGBA")
    except (*DAMAGE, Image.DecompressionBombError) as error:
        raise CannotRead("bad_logo", UNREADABLE) from error
    logo.thumbnail(LARGEST_PX)
    logo.info, stream = {}, io.BytesIO()
    logo.save(stream, "PNG")
    return stream.getvalue()
