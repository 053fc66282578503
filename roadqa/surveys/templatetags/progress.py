from typing import Any

from django import template

from roadqa.projects.display import Shown
from roadqa.projects.models import Layer, Site
from roadqa.projects.road import station_label
from roadqa.surveys.progress.figures import Evidence
from roadqa.surveys.progress.study import Study
from roadqa.wording import counted

register = template.Library()


@register.filter
def amount(value: float | None, unit: Shown) -> str:
    return unit.number(value) or "–"


@register.filter
def signed(value: float, decimals: int = 0) -> str:
    return f"{value:+z.{decimals}f}".replace("-", "−")


@register.filter
def magnitude(value: float) -> float:
    return abs(value)


@register.filter
def station(distance_m: float, site: Site) -> str:
    return station_label(site, distance_m).removesuffix(".0")


@register.filter
def colour(layer: Layer, study: Study) -> str:
    return study.colour_of(layer)


@register.filter
def age(evidence: Evidence) -> str:
    """Such as "Survey 3 days old, record today"."""
    ages: Any = ("survey", evidence.survey_age_days), ("record", evidence.record_age_days)
    parts = [f"{name} {_days(days)}" for name, days in ages if days is not None]
    return ",\n".join(parts).capitalize() or "No survey or record yet"


def _days(days: int) -> str:
    return f"{counted(days, 'day')} old" if days else "same day"
