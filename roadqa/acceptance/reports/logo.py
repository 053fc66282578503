"""The job that turns what was sent as a logo into a plain PNG."""

from roadqa.acceptance.models import Letterhead
from roadqa.jobs.context import JobContext
from workers.formats.logos import plain_png


def take_logo(context: JobContext) -> None:
    waiting = Letterhead.objects.filter(logo_job=context.job)
    sent = waiting.values_list("sent_logo", flat=True).first()
    png = plain_png(bytes(sent)) if sent else b""
    with context.commit():
        if png:
            waiting.update(logo=png, sent_logo=b"")
