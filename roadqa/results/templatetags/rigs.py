from typing import Any

from django import template

from roadqa.results.models import Submission
from roadqa.results.rigs.choosing import rigs_for
from roadqa.results.rigs.saving import methods_with_rigs

register = template.Library()


@register.simple_tag(takes_context=True)
def rig_choices(context: template.Context, submission: Submission) -> dict[str, Any] | None:
    """None where its method has no rigs."""
    if submission.method not in methods_with_rigs():
        return None
    access = context["request"].access
    return {"rigs": rigs_for(access.project, access.user).filter(method=submission.method)}
