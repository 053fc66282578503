"""/healthz, for load balancers and service managers."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from roadqa.jobs.models import Job, Worker

PATH = "healthz"


@login_not_required
@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """200 when a file dropped now would be looked at, which takes a worker on the quick queue.

    A machine that only serves the site stays healthy without one, since its pages still work.
    """
    try:
        has_worker = Worker.objects.alive().filter(queue=Job.Queue.QUICK).exists()
    except DatabaseError:
        return JsonResponse({"status": "no database"}, status=503)
    status = 200 if has_worker or settings.WEB_ONLY else 503
    return JsonResponse({"status": "ok" if has_worker else "no worker"}, status=status)


class AnswerHealth(MiddlewareMixin):
    """Comes first, since a load balancer asks each machine by its address and over plain HTTP."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        return healthz(request) if request.path_info == f"/{PATH}" else None
