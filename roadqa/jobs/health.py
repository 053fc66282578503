from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from roadqa.jobs.models import Job, Worker


@login_not_required
@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """200 when a file dropped now would be looked at, which takes a worker on the quick queue."""
    try:
        ready = Worker.objects.alive().filter(queue=Job.Queue.QUICK).exists()
    except DatabaseError:
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse({"status": "ok" if ready else "no worker"}, status=200 if ready else 503)
