from datetime import datetime

from django import template
from django.utils import timezone

register = template.Library()


@register.filter
def span(seconds: float) -> str:
    """In the largest unit of which there are two."""
    for unit, unit_s in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * unit_s:
            return f"{seconds // unit_s:.0f}\N{NO-BREAK SPACE}{unit}"
    return f"{seconds:.0f}\N{NO-BREAK SPACE}s"


@register.filter
def age(moment: datetime) -> str:
    return span(max(0.0, (timezone.now() - moment).total_seconds()))
