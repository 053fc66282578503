from django import template

from roadqa.projects.models import Project
from workers.geometry.crs import crs_name

register = template.Library()


@register.simple_tag
def project_systems(project: Project) -> list[tuple[str, str]]:
    """The codes and names of the coordinate systems that its roads were drawn in."""
    codes = project.sites.filter(crs__regex=r"^[A-Z]+:\d+$").values_list("crs", flat=True)
    return [(code, crs_name(code)) for code in sorted(set(codes))]
