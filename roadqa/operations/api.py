"""The status over the API."""

from dataclasses import asdict

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from pydantic import RootModel
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.accounts.api.people import AdministratorApiView
from roadqa.jobs.models import Job
from roadqa.operations.failures import run_again
from roadqa.operations.status import Status, status_for


class InstallationStatus(RootModel[Status]):
    model_config = {"defer_build": True}


class AdministratorView(AdministratorApiView):
    filter_backends = ()
    pagination_class = None


class StatusView(AdministratorView):
    @extend_schema(responses=InstallationStatus)
    def get(self, request: Request) -> Response:
        """Workers, queues, services, storage and failed jobs, for administrators."""
        return Response(asdict(status_for(self.user)), headers={"Cache-Control": "no-store"})


class RunAgain(AdministratorView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, job_id: int) -> Response:
        """Run again a failed job that the status marks `can_run_again`."""
        run_again(get_object_or_404(Job, pk=job_id))
        return Response(status=204)
