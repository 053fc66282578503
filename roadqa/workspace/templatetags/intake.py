import json
from functools import cache

from django import forms, template
from django.conf import settings
from django.utils.html import escape
from django.utils.safestring import SafeString

from roadqa.results.registry import photo_sorters
from roadqa.workspace.intake.gap_form import STEERING
from roadqa.workspace.intake.questions import MethodForm
from workers.formats import recordings
from workers.formats.photo_names import MOST_IN_A_DROP, PHOTO_SUFFIXES
from workers.formats.shapefile_parts import COMPANIONS, LEFTOVERS

FILES_AT_ONCE = 500

register = template.Library()


@register.simple_tag
@cache
def intake_rules() -> SafeString:
    """What the browser must know before it sends anything."""
    limits = {"maxBytes": settings.MAX_UPLOAD_BYTES, "batchSize": FILES_AT_ONCE}
    photos = {"photoSuffixes": PHOTO_SUFFIXES, "mostPhotos": MOST_IN_A_DROP}
    photos["photoMethods"] = list(photo_sorters())
    shapes = {"companions": COMPANIONS, "leftovers": LEFTOVERS}
    return escape(json.dumps({**limits, **photos, **shapes, "recordings": recordings.RULES}))


@register.simple_tag
def method_form() -> forms.Form:
    return MethodForm(auto_id="read-as-%s")


@register.simple_tag
def steering(field: forms.BoundField, address: str) -> SafeString:
    """A field whose change has the form proposed anew."""
    if field.name in STEERING:
        changed = json.dumps({"changed": field.name})
        field.field.widget.attrs |= {
            "hx-post": address,
            "hx-vals": changed,
            "hx-sync": "closest form:replace",
        }
    return field.as_field_group()
