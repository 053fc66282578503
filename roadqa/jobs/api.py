"""Jobs and live events over the API."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.jobs.events import events_after
from roadqa.jobs.handlers import guard_of
from roadqa.jobs.models import Event, Job
from roadqa.jobs.queue import cancel, retry
from roadqa.projects.access import ProjectApiView
from roadqa.projects.models import Role
from workers.refusals import Refusal


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = read_only_fields = [
            "id",
            "kind",
            "label",
            "queue",
            "state",
            "progress",
            "problem",
            "delay",
            "attempt",
            "created_at",
            "started_at",
            "finished_at",
        ]


class JobView(ProjectApiView, generics.GenericAPIView[Job]):
    queryset = Job.objects.none()
    serializer_class = JobSerializer
    lookup_url_kwarg = "job_id"
    write_role = Role.TECHNICIAN

    def get_queryset(self) -> QuerySet[Job]:
        return Job.objects.filter(project=self.project).exclude(queue=Job.Queue.LIVE)


class JobList(JobView, generics.ListAPIView[Job]):
    """The project's jobs, newest first."""

    filterset_fields = ["state", "kind", "queue"]


class JobDetail(JobView, generics.RetrieveAPIView[Job]):
    """One job. If it has failed or needs an answer, `problem` gives the cause and the remedy."""


class JobCancel(JobView):
    @extend_schema(request=None)
    def post(self, request: Request, **ids: int) -> Response:
        """Stop a waiting or running job. Nothing of it is stored."""
        job = self.get_object()
        guard_of(job.kind)(self.access)
        if not cancel(job) and job.state != Job.State.CANCELLED:
            raise Refusal("job_ended", "This job has already ended, so it cannot be cancelled.")
        return Response(JobSerializer(job).data)


class JobRetry(JobView):
    @extend_schema(request=None)
    def post(self, request: Request, **ids: int) -> Response:
        """Run a failed or cancelled job again."""
        job = self.get_object()
        guard_of(job.kind)(self.access)
        if not retry(job) and not job.is_active:
            raise Refusal("job_succeeded", "This job has succeeded, so there is nothing to retry.")
        return Response(JobSerializer(job).data)


class Place(serializers.Serializer[Any]):
    after = serializers.IntegerField(
        min_value=0,
        max_value=2**62,
        required=False,
        help_text="The `last` of the previous answer. Leave it out to start from now.",
    )


class EventSerializer(serializers.ModelSerializer[Event]):
    class Meta:
        model = Event
        fields = read_only_fields = ["id", "topic", "data"]


class EventBatchSerializer(serializers.Serializer[Any]):
    events = EventSerializer(many=True)
    last = serializers.IntegerField()
    resync = serializers.BooleanField(help_text="Events were missed: fetch what you show anew.")


class Events(ProjectApiView):
    @extend_schema(parameters=[Place], responses=EventBatchSerializer)
    def get(self, request: Request, **ids: int) -> Response:
        """What has happened in the project. The socket /ws/projects/ID/ pushes the same."""
        place = Place(data=request.query_params)
        place.is_valid(raise_exception=True)
        batch = events_after(self.project.pk, place.validated_data.get("after"))
        return Response(batch, headers={"Cache-Control": "no-store"})
