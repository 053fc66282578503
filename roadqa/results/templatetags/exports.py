from typing import Any

from django import template
from django.db.models import QuerySet

from roadqa.projects.models import Project, Site
from roadqa.web.prepared import fetched, prepared
from workers.geometry.crs import crs_name

register = template.Library()


@register.simple_tag
def project_systems(project: Project) -> list[tuple[str, str]]:
    """The codes and names of the coordinate systems that its roads were drawn in."""
    return [(code, crs_name(code)) for (code,) in sorted(fetched(_codes(project.pk)))]


@prepared
def _codes(project_id: int) -> QuerySet[Site, Any]:
    coded = Site.objects.filter(project=project_id, crs__regex=r"^[A-Z]+:\d+$")
    return coded.order_by().values_list("crs").distinct()
