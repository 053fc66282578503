from django import template

from roadqa.projects.models import Project
from roadqa.training.display import look_of, tag_label
from roadqa.training.models import Validation

register = template.Library()
register.filter(tag_label)


@register.filter
def error_in(validation: Validation, project: Project) -> str:
    return f"error {look_of(project, validation.unit).text(validation.error)}, n = {validation.n}"
