from typing import Any

from django import template

from roadqa.results.models import SubmissionFile
from roadqa.uploads.sound import may_have_original

register = template.Library()


@register.inclusion_tag("components/original.html", takes_context=True)
def original(context: template.Context, file: SubmissionFile) -> dict[str, Any]:
    """A link to it, or only its name for someone who may not have it."""
    return {"file": file, "is_open": may_have_original(context["request"].access, file.upload)}
