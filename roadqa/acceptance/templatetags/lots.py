"""Limits and their values in words."""

from django import template

from roadqa.acceptance.models import Limit, Lot
from roadqa.acceptance.specifications import methods, wording
from roadqa.projects.display import offset_label

register = template.Library()
register.filter(wording.requirements)
register.filter(wording.what_counts)
register.filter(wording.decision_rule)
register.filter(wording.scope)
register.filter(methods.method_label)
register.filter("offset", offset_label)


@register.filter
def in_unit(value: float | None, limit: Limit) -> str:
    return limit.text(value)


@register.filter
def finely(value: float | None, limit: Limit) -> str:
    return limit.fine_text(value)


@register.simple_tag
def span(lot: Lot, from_m: float, to_m: float) -> str:
    return lot.span_text(from_m, to_m)
