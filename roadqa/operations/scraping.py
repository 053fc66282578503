"""/metrics, and who may read it. Behind a proxy, coming from loopback proves nothing."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from roadqa.accounts.tokens import user_of_token

WHO_MAY = (
    "Send ROADQA_METRICS_TOKEN or an administrator's token as `Authorization: Bearer TOKEN`.\n"
)


@login_not_required
@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not _may_read(request):
        headers = {"WWW-Authenticate": "Bearer"}
        return HttpResponse(WHO_MAY, "text/plain", status=401, headers=headers)
    from roadqa.operations.metrics import CONTENT_TYPE, exposition

    return HttpResponse(exposition(), CONTENT_TYPE)


def _may_read(request: HttpRequest) -> bool:
    """The dedicated token needs no database, so it works while that is down."""
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    is_bearer = scheme.lower() == "bearer"
    if (
        is_bearer
        and settings.METRICS_TOKEN
        and constant_time_compare(token, settings.METRICS_TOKEN)
    ):
        return True
    user = user_of_token(token) if is_bearer else request.user
    if user is None or not user.is_authenticated:
        return False
    if not user.is_administrator:
        raise Http404
    return True
