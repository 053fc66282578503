from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.projects.access import ProjectApiView
from roadqa.projects.models import Lane, Project, Role
from roadqa.results.models import Submission
from roadqa.results.submitting import add_file
from roadqa.surveys.confirming import Extent, withdraw_confirmation
from roadqa.surveys.runs import changes, serializers
from roadqa.surveys.runs.listing import rows_of, surveys_of
from roadqa.surveys.runs.passes import Pass, passes_of
from roadqa.surveys.runs.serializers import SurveyLabelsSerializer, SurveyPassSerializer


def pass_or_404(project: Project, survey_id: int, number: int) -> Pass:
    passes = passes_of(get_object_or_404(surveys_of(project), pk=survey_id))
    if found := next((run for run in passes if run.number == number), None):
        return found
    raise Http404


class SurveyView(ProjectApiView, generics.GenericAPIView[Submission]):
    write_role = Role.TECHNICIAN
    filter_backends = []
    queryset = Submission.objects.none()

    def survey(self) -> Submission:
        return get_object_or_404(surveys_of(self.project), pk=self.kwargs["survey_id"])

    def run(self) -> Pass:
        return pass_or_404(self.project, self.kwargs["survey_id"], self.kwargs["number"])

    def shown_pass(self) -> Response:
        return Response(SurveyPassSerializer(serializers.pass_data(self.run())).data)


class Surveys(SurveyView):
    serializer_class = serializers.SurveyRowSerializer

    @extend_schema(responses=serializers.SurveyRowSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Each pass of each robot survey. Send a log, or change its settings, as a submission."""
        rows = rows_of(self.paginate_queryset(surveys_of(self.project)) or [])
        return self.get_paginated_response(self.serializer_class(rows, many=True).data)


class OnePass(SurveyView):
    serializer_class = SurveyPassSerializer

    def get(self, request: Request, **ids: int) -> Response:
        """Its steps, the layers that they suggest, and what was confirmed."""
        return self.shown_pass()

    @extend_schema(request=serializers.SurveyPlaceSerializer)
    def put(self, request: Request, **ids: int) -> Response:
        """Give its lane and date and, where it has no track, its chainages."""
        run, said = self.run(), self.given(serializers.SurveyPlaceSerializer)
        lanes = Lane.objects.filter(carriageway__site__project=self.project)
        if not (lane := lanes.filter(pk=said.pop("lane")).first()):
            raise ValidationError({"lane": ["Choose a lane of this project."]})
        changes.place_pass(run, self.access.user, lane, **said)
        return self.shown_pass()


class Confirmation(SurveyView):
    serializer_class = SurveyPassSerializer

    @extend_schema(request=serializers.SurveyConfirmingSerializer)
    def put(self, request: Request, **ids: int) -> Response:
        """Confirm which layer is on top. Only this counts as progress."""
        run, given = self.run(), self.given(serializers.SurveyConfirmingSerializer).get("extents")
        layers = {None: None} | {layer.pk: layer for layer in run.layers}
        if not run.lacks and any(each["layer"] not in layers for each in given or []):
            raise ValidationError({"extents": ["Choose layers from the stack of its site."]})
        extents = given and [
            Extent(it["from_m"], it["to_m"], layers.get(it["layer"])) for it in given
        ]
        changes.confirm_pass(run, self.access.user, extents)
        return self.shown_pass()

    def delete(self, request: Request, **ids: int) -> Response:
        """It stops counting as progress until it is confirmed again."""
        withdraw_confirmation(self.run().test)
        return Response(status=204)


class Labels(SurveyView):
    serializer_class = SurveyLabelsSerializer

    def get(self, request: Request, **ids: int) -> Response:
        """Where its steps truly are, for training."""
        return Response(SurveyLabelsSerializer(serializers.labels_data(self.survey())).data)

    def put(self, request: Request, **ids: int) -> Response:
        """Replace the labels. An empty list says that the log has no step anywhere."""
        survey, spans = self.survey(), self.given(SurveyLabelsSerializer)["spans"]
        changes.set_labels(survey, [(it["start_s"], it["end_s"], it["direction"]) for it in spans])
        return self.get(request)

    def delete(self, request: Request, **ids: int) -> Response:
        """Take the labels away, leaving those of the log's own column."""
        changes.set_labels(self.survey(), None)
        return Response(status=204)


class Files(SurveyView):
    serializer_class = serializers.SurveyFileSerializer

    @extend_schema(responses={204: None})
    def post(self, request: Request, **ids: int) -> Response:
        """Add an upload, such as its track, and analyse the survey again."""
        survey, said = self.survey(), self.given(serializers.SurveyFileSerializer)
        upload = get_object_or_404(self.project.uploads, pk=said["upload"])
        add_file(survey, upload, self.access.user)
        return Response(status=204)
