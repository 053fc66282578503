"""The status page."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from roadqa.accounts.pages.installation import administrator_page
from roadqa.accounts.sign_in import UserRequest
from roadqa.jobs.models import Job
from roadqa.operations import failures
from roadqa.operations.status import status_for
from roadqa.ui.feedback import announced


@administrator_page
@never_cache
def status(request: UserRequest) -> HttpResponse:
    context = {"status": status_for(request.user), "is_paused": "paused" in request.GET}
    return render(request, "operations/status.html", context)


@administrator_page
@require_POST
def run_again(request: UserRequest, job_id: int) -> HttpResponse:
    with announced(request, f"Job {job_id} will run again."):
        failures.run_again(get_object_or_404(Job, pk=job_id))
    return redirect("installation-status")
