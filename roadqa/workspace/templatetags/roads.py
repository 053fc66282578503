from collections import defaultdict
from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from roadqa.results.models import Submission
from roadqa.workspace.map.roads import Roads
from roadqa.workspace.roads.listing import SiteFacts

register = template.Library()


@register.simple_tag(takes_context=True)
def sites_made(context: template.Context, submission: Submission) -> list[SiteFacts]:
    """One query serves every submission on a page."""
    holder: Any = context.get("request") or submission
    if not hasattr(holder, "sites_by_file"):
        holder.sites_by_file = defaultdict(list)
        for site in submission.project.sites.exclude(file_fingerprint=""):
            holder.sites_by_file[site.file_fingerprint].append(SiteFacts(site))
    return holder.sites_by_file[submission.fingerprint]


@register.simple_tag(takes_context=True)
def roads_version(context: template.Context) -> SafeString:
    """In the head of a page with a map, it spares the request for roads that the browser has."""
    version = Roads.seen_by(context["request"].access).version
    return format_html('<meta name="roads-version" content="{}">', version)
