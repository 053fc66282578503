"""What the evidence of a photo test, and the agreement page, show beside their plots."""

from dataclasses import dataclass

from django import template

from roadqa.projects.display import Shown
from roadqa.results.models import Analysis, SubmissionFile, Test
from roadqa.specimens.photos.models import PhotoDrop
from roadqa.specimens.photos.thumbnails import thumbnail_file

register = template.Library()

LEFT_OUT = ", so it was left out."


@dataclass(frozen=True)
class View:
    file: SubmissionFile
    has_thumbnail: bool
    # Why it was left out, if it was.
    fault: str


@register.simple_tag
def views_of(test: Test, analysis: Analysis) -> list[View]:
    said = [each["message"] for each in analysis.warnings if each["code"] == "photo_left_out"]
    files = SubmissionFile.objects.filter(submission=test.submission_id).select_related("upload")
    return [View(it, thumbnail_file(it.upload).exists(), _fault(it.name, said)) for it in files]


@register.simple_tag
def drop_of(test: Test) -> PhotoDrop | None:
    files = SubmissionFile.objects.filter(submission=test.submission_id)
    return PhotoDrop.objects.filter(photos__upload__in=files.values("upload")).first()


@register.filter
def number_in(value: float | None, look: Shown) -> str:
    return look.number(value).replace("-", "−")


def _fault(name: str, messages: list[str]) -> str:
    own = next((message for message in messages if message.startswith(f"{name} ")), "")
    return own.removeprefix(f"{name} ").removesuffix(LEFT_OUT)
