from collections import defaultdict
from typing import Any

from django import template

from roadqa.results.models import Submission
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
