from django import template

from roadqa.projects.models import Project
from roadqa.training.display import look_of_error, tag_label
from roadqa.training.models import Validation

register = template.Library()
register.filter(tag_label)


@register.filter
def error_in(validation: Validation, project: Project) -> str:
    error = look_of_error(project, validation.unit).text(validation.error)
    return f"error {error}, n = {validation.n}"
