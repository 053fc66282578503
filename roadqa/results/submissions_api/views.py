from typing import Any

import django_filters
from django.db.models import QuerySet, prefetch_related_objects
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from roadqa.jobs.models import Job
from roadqa.projects.access import ProjectApiView
from roadqa.projects.models import Role
from roadqa.results import submitting
from roadqa.results.details import Details
from roadqa.results.models import Submission
from roadqa.results.registry import METHODS
from roadqa.results.submissions_api import serializers
from roadqa.results.submissions_api.parsing import BoundedJsonParser
from roadqa.web.prepared import prepared
from workers.contract import MethodSpec


class SubmissionFilter(django_filters.FilterSet):
    state = django_filters.ChoiceFilter("job__state", choices=Job.State.choices)

    class Meta:
        model = Submission
        fields = ["state", "method", "name"]


class SubmissionView(ProjectApiView, generics.GenericAPIView[Submission]):
    queryset = Submission.objects.none()
    serializer_class: type[serializers.SubmissionSerializer] = serializers.FullSubmissionSerializer
    parser_classes = [BoundedJsonParser]
    lookup_url_kwarg = "submission_id"
    write_role = Role.TECHNICIAN

    def get_queryset(self) -> QuerySet[Submission]:
        return self.project.submissions.select_related("job").prefetch_related("files__upload")

    def as_it_stands(self) -> Response:
        return Response(self.get_serializer(self.get_object()).data)


class SubmissionList(SubmissionView, generics.ListAPIView[Submission]):
    """The project's submissions, newest first."""

    serializer_class = serializers.SubmissionSerializer
    filterset_class = SubmissionFilter

    @extend_schema(
        request=serializers.NewSubmissionSerializer,
        responses=dict.fromkeys((200, 201), serializers.SubmittedSerializer),
    )
    def post(self, request: Request, **ids: int) -> Response:
        """Have uploads analysed.

        Files that were sent before give 200 and their submission. They are analysed again only
        if they gave no result, or come with other settings or details.
        """
        context = {"project": self.project}
        form = serializers.NewSubmissionSerializer(data=request.data, context=context)
        form.is_valid(raise_exception=True)
        made, is_new = submitting.submit(self.project, self.access.user, **form.validated_data)
        answer = serializers.SubmittedSerializer(made, context={"duplicate": not is_new})
        return Response(answer.data, status=201 if is_new else 200)


class SubmissionDetail(SubmissionView, generics.RetrieveAPIView[Submission]):
    """One submission. Ask again until its `state` is neither `queued` nor `running`."""

    def get_object(self) -> Submission:
        submission = _submission.first(self.project.pk, self.kwargs["submission_id"])
        if submission is None:
            raise Http404("No Submission matches the given query.")
        prefetch_related_objects([submission], "files__upload")
        return submission


@prepared
def _submission(project_id: int, submission_id: int) -> QuerySet[Submission]:
    return Submission.objects.filter(project=project_id, pk=submission_id).select_related("job")


class SubmissionAnalyse(SubmissionView):
    @extend_schema(request=serializers.AnswerSerializer)
    def post(self, request: Request, **ids: int) -> Response:
        """Answer its question, or analyse it again. The new result supersedes the old."""
        submission = self.get_object()
        form = serializers.AnswerSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        submitting.resubmit(submission, self.access.user, **form.validated_data)
        return self.as_it_stands()


class SubmissionCancel(SubmissionView):
    @extend_schema(request=None)
    def post(self, request: Request, **ids: int) -> Response:
        """Stop its analysis. The files, and any earlier result, are kept."""
        submitting.cancel_submission(self.get_object())
        return self.as_it_stands()


class SubmissionRetry(SubmissionView):
    @extend_schema(request=None)
    def post(self, request: Request, **ids: int) -> Response:
        """Run a failed or cancelled analysis again, unchanged."""
        submitting.retry_submission(self.get_object())
        return self.as_it_stands()


class MethodList(APIView):
    @extend_schema(responses=serializers.MethodSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The methods, each with its settings and the quantities that it reports."""
        methods = [_described(method.spec) for method in METHODS.values()]
        return Response(serializers.MethodSerializer(methods, many=True).data)


def _described(spec: MethodSpec) -> dict[str, Any]:
    return {
        "name": spec.name,
        "title": spec.label,
        "version": spec.version,
        "settings": spec.settings.model_json_schema(),
        "details": Details.model_json_schema(),
        "quantities": spec.quantities,
    }
