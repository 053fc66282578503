from typing import Any

from django import template

from roadqa.coating.models import Tray
from roadqa.coating.publishing import interval_of
from workers.coating.scales import Rating, ratings

register = template.Library()


@register.filter
def interval(values: dict[str, Any], key: str) -> str:
    ends = interval_of(values, key)
    return f"{ends[0]:.1f} to {ends[1]:.1f}" if ends else ""


@register.filter
def signed(points: float) -> str:
    return f"{points:+z.1f}"


@register.filter
def on_scales(coverage_pct: float) -> list[Rating]:
    return ratings(coverage_pct)


@register.filter
def standing(tray: Tray) -> tuple[str, str]:
    """Its badge's words and tone."""
    if not tray.test.is_current:
        return "Retracted", "bad"
    if tray.is_held:
        return "Awaiting estimates", "info"
    if tray.confirmed_id:
        return "Confirmed", "good"
    return ("To review", "warn") if tray.automatic_id else ("No photo", "")
