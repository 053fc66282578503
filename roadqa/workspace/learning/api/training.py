"""Data sets, runs and comparisons over the API."""

from django.http import Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.training.choosing import chosen_offers, freeze, offers_for
from roadqa.training.comparing import start_comparison, visible_comparisons
from roadqa.training.data_sets import visible_data_sets, zipped
from roadqa.training.runs import cancel_run, discard_run, resume_run, runs_of, start_run
from roadqa.ui.api import AnyAccept
from roadqa.workspace.learning.api import serializers as shapes
from roadqa.workspace.learning.api.base import ModelsView
from roadqa.workspace.learning.finding import find_comparison, find_data_set, find_run, find_version

ZIP = "application/zip"


class Examples(ModelsView):
    @extend_schema(responses=shapes.OfferSerializer(many=True))
    def get(self, request: Request, project_id: int, method: str) -> Response:
        """What could be trained on, from those of the organisation's projects that you may see."""
        offers = offers_for(self.access, self.trainable)
        return Response(shapes.OfferSerializer(offers, many=True).data)


class DataSets(ModelsView):
    @extend_schema(responses=shapes.DataSetSerializer(many=True))
    def get(self, request: Request, project_id: int, method: str) -> Response:
        """Newest first, and only those whose projects you may all see."""
        visible = visible_data_sets(self.access, method)
        return Response(shapes.DataSetSerializer(visible, many=True).data)

    @extend_schema(request=shapes.NewDataSetSerializer, responses={201: shapes.DataSetSerializer})
    def post(self, request: Request, project_id: int, method: str) -> Response:
        """Freeze a choice of examples."""
        given = self.given(shapes.NewDataSetSerializer)
        chosen = chosen_offers(offers_for(self.access, self.trainable), given.get("examples"))
        data_set = freeze(self.access, self.trainable, chosen, given["name"])
        return Response(shapes.DataSetSerializer(data_set).data, 201)


class DataSetFile(AnyAccept, ModelsView):
    @extend_schema(responses={(200, ZIP): OpenApiTypes.BINARY})
    def get(
        self, request: Request, project_id: int, method: str, data_set_id: int
    ) -> StreamingHttpResponse:
        """Unzipped, it is the folder that `roadqa train` reads."""
        parts = zipped(self.access, find_data_set(self.access, method, data_set_id))
        saved_as = content_disposition_header(True, f"{method}-data-set-{data_set_id}.zip")
        return StreamingHttpResponse(parts, ZIP, headers={"Content-Disposition": saved_as})


class Runs(ModelsView):
    @extend_schema(responses=shapes.TrainingRunSerializer(many=True))
    def get(self, request: Request, project_id: int, method: str) -> Response:
        """The organisation's runs, newest first."""
        return Response(shapes.TrainingRunSerializer(runs_of(self.access, method), many=True).data)

    @extend_schema(request=shapes.NewRunSerializer, responses={202: shapes.TrainingRunSerializer})
    def post(self, request: Request, project_id: int, method: str) -> Response:
        """Train a new version. It is not used until it is promoted."""
        given = self.given(shapes.NewRunSerializer)
        if given.get("start") == 0:
            raise ValidationError(
                {"start": "Leave it out: the settings say if the starter is used."}
            )
        try:
            data_set = find_data_set(self.access, method, given["data_set"])
            start = find_version(self.access, method, given["start"]) if "start" in given else None
        except Http404 as error:
            raise ValidationError("The organisation has no such data set or version.") from error
        run = start_run(self.access, data_set, given["settings"], start)
        return Response(shapes.TrainingRunSerializer(run).data, 202)


class OneRun(ModelsView):
    @extend_schema(responses=shapes.TrainingRunSerializer)
    def get(self, request: Request, project_id: int, method: str, run_id: int) -> Response:
        """Its state and its curve so far. The event `models` says when an epoch has ended."""
        return Response(shapes.TrainingRunSerializer(find_run(self.access, method, run_id)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int, method: str, run_id: int) -> Response:
        """Discard a cancelled or failed run, with its checkpoint."""
        discard_run(self.access, find_run(self.access, method, run_id))
        return Response(status=204)


class CancelRun(ModelsView):
    @extend_schema(request=None, responses=shapes.TrainingRunSerializer)
    def post(self, request: Request, project_id: int, method: str, run_id: int) -> Response:
        """Stop it. Its finished epochs are kept."""
        run = find_run(self.access, method, run_id)
        cancel_run(self.access, run)
        return Response(shapes.TrainingRunSerializer(run).data)


class ResumeRun(ModelsView):
    @extend_schema(request=None, responses=shapes.TrainingRunSerializer)
    def post(self, request: Request, project_id: int, method: str, run_id: int) -> Response:
        """Go on from its last finished epoch."""
        run = find_run(self.access, method, run_id)
        resume_run(self.access, run)
        return Response(shapes.TrainingRunSerializer(run).data)


class Comparisons(ModelsView):
    @extend_schema(responses=shapes.ComparisonSerializer(many=True))
    def get(self, request: Request, project_id: int, method: str) -> Response:
        """Newest first."""
        visible = visible_comparisons(self.access, method)
        return Response(shapes.ComparisonSerializer(visible, many=True).data)

    @extend_schema(
        request=shapes.NewComparisonSerializer, responses={202: shapes.ComparisonSerializer}
    )
    def post(self, request: Request, project_id: int, method: str) -> Response:
        """Score versions on the examples that none of them learnt from."""
        numbers = self.given(shapes.NewComparisonSerializer)["versions"]
        comparison = start_comparison(self.access, self.trainable, numbers)
        return Response(shapes.ComparisonSerializer(comparison).data, 202)


class OneComparison(ModelsView):
    @extend_schema(responses=shapes.ComparisonResultSerializer)
    def get(self, request: Request, project_id: int, method: str, comparison_id: int) -> Response:
        """Once its job is done, `evaluations` has one for each of `versions`."""
        comparison = find_comparison(self.access, method, comparison_id)
        return Response(shapes.ComparisonResultSerializer(comparison).data)
