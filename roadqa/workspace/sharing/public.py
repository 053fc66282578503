"""The two addresses that need no account."""

from django.contrib.auth.decorators import login_not_required
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.cache import get_conditional_response
from django.views.decorators.http import require_safe

from roadqa.accounts.models import digest
from roadqa.workspace.models import ShareLink
from roadqa.workspace.sharing.shown import shown_by, version_of

GUARDS = {
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex, nofollow",
    "Cache-Control": "private, no-cache",
}
# So that a manager who tries the link sees just what others will.
AS_A_VISITOR = {"user": None}
KEPT_S = 3600


@login_not_required
@require_safe
def page(request: HttpRequest, secret: str) -> HttpResponse:
    if not (link := _open_link(secret)):
        return _guarded(render(request, "sharing/ended.html", AS_A_VISITOR, status=404))
    with timezone.override(link.project.time_zone):
        context = {"title": link.project.name, "expires_at": link.expires_at, "secret": secret}
        context["is_sample"] = link.project.is_sample
        return _guarded(render(request, "sharing/map.html", context | AS_A_VISITOR))


@login_not_required
@require_safe
def data(request: HttpRequest, secret: str) -> HttpResponse:
    if not (link := _open_link(secret)):
        error = {"code": "not_found", "message": "This link has ended."}
        return _guarded(JsonResponse({"error": error}, status=404))
    version = version_of(link)
    response = get_conditional_response(request, etag=f'"{version}"')
    if response is None:
        content = cache.get_or_set(f"shared-{version}", lambda: shown_by(link), KEPT_S)
        response = JsonResponse(content)
    response["ETag"] = f'"{version}"'
    return _guarded(response)


def _open_link(secret: str) -> ShareLink | None:
    links = ShareLink.objects.open().select_related("project")
    return links.filter(secret_digest=digest(secret)).first()


def _guarded(response: HttpResponse) -> HttpResponse:
    for name, value in GUARDS.items():
        response[name] = value
    return response
