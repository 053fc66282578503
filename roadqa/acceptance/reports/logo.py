"""The job that turns what was sent as a logo into a plain PNG."""

import io

from PIL import Image, ImageOps

from roadqa.acceptance.models import Letterhead
from roadqa.jobs.context import JobContext
from workers.formats.photos import DAMAGE, FORMATS, MOST_PIXELS
from workers.refusals import CannotRead

LARGEST_PX = (900, 360)
UNREADABLE = (
    "The logo is not a whole PNG or JPEG picture, or is far too large. Save it again as PNG."
)


def take_logo(context: JobContext) -> None:
    waiting = Letterhead.objects.filter(logo_job=context.job)
    sent = waiting.values_list("sent_logo", flat=True).first()
    png = _plain_png(bytes(sent)) if sent else b""
    with context.commit():
        if png:
            waiting.update(logo=png, sent_logo=b"")


def _plain_png(content: bytes) -> bytes:
    """It keeps transparency, and nothing else but the pixels."""
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as sent:
            if sent.width * sent.height > MOST_PIXELS:
                raise CannotRead("bad_logo", UNREADABLE)
            logo = ImageOps.exif_transpose(sent).convert("RGBA")
    except (*DAMAGE, Image.DecompressionBombError) as error:
        raise CannotRead("bad_logo", UNREADABLE) from error
    logo.thumbnail(LARGEST_PX)
    logo.info, stream = {}, io.BytesIO()
    logo.save(stream, "PNG")
    return stream.getvalue()
