"""Versions over the API: cards, promotion, validations, export, import and reruns."""

from dataclasses import asdict
from typing import Any

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.jobs.api import JobSerializer
from roadqa.projects.access import ProjectApiView
from roadqa.training.exchanging import exported_file, start_import
from roadqa.training.models import Validation
from roadqa.training.promoting import promote, promotions_of, roll_back
from roadqa.training.registry import TRAINABLES, Trainable
from roadqa.training.validations import lapsed_among, standing_validations, withdraw_validation
from roadqa.training.versions import version_in_use, versions_of
from roadqa.ui.api import AnyAccept
from roadqa.uploads.api import ORIGINAL_TYPE
from roadqa.workspace.learning.api import serializers as shapes
from roadqa.workspace.learning.api.base import ModelsView
from roadqa.workspace.learning.finding import find_trainable, find_validation, find_version
from roadqa.workspace.learning.rerunning import awaiting_rerun, rerun


class Trainables(ProjectApiView):
    @extend_schema(responses=shapes.TrainableSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The methods that learn, each with the version that the organisation uses."""
        return Response([self._facts(trainable) for trainable in TRAINABLES.values()])

    def _facts(self, trainable: Trainable) -> dict[str, Any]:
        in_use = version_in_use(self.project.organisation, trainable.method)
        return {
            "method": trainable.method,
            "title": trainable.label,
            "in_use": in_use.number if in_use else None,
            "metrics": [asdict(metric) for metric in trainable.learner.metrics],
            "settings": trainable.learner.settings.model_json_schema(),
        }


class VersionView(ModelsView):
    everyone_reads = True

    def shown_with(self) -> dict[str, Any]:
        standing = standing_validations(self.project.organisation, self.trainable.method)
        return {"access": self.access, "standing": standing}

    def history(self) -> Response:
        promotions = promotions_of(self.project.organisation, self.trainable.method)
        return Response(shapes.PromotionSerializer(promotions, many=True).data)


class Versions(VersionView):
    @extend_schema(responses=shapes.ModelVersionSerializer(many=True))
    def get(self, request: Request, project_id: int, method: str) -> Response:
        """Newest first. The starter is version 0."""
        found = versions_of(self.project.organisation, method)
        listed = shapes.ModelVersionSerializer(found, many=True, context=self.shown_with())
        return Response(listed.data)


class Version(VersionView):
    @extend_schema(responses=shapes.ModelCardSerializer)
    def get(self, request: Request, project_id: int, method: str, number: int) -> Response:
        """With its card. That lists single scores only from projects that you may see."""
        version = find_version(self.access, method, number)
        return Response(shapes.ModelCardSerializer(version, context=self.shown_with()).data)


class VersionFile(AnyAccept, ModelsView):
    @extend_schema(responses={(200, ORIGINAL_TYPE): OpenApiTypes.BINARY})
    def get(self, request: Request, project_id: int, method: str, number: int) -> FileResponse:
        """The model, for another installation or for `roadqa analyse --model`."""
        stream, name = exported_file(self.access, find_version(self.access, method, number))
        return FileResponse(stream, as_attachment=True, filename=name, content_type=ORIGINAL_TYPE)


class Promote(VersionView):
    @extend_schema(request=None, responses=shapes.PromotionSerializer(many=True))
    def post(self, request: Request, project_id: int, method: str, number: int) -> Response:
        """Use this version in all the organisation's projects. Gives the history."""
        promote(self.access, find_version(self.access, method, number))
        return self.history()


class RollBack(VersionView):
    @extend_schema(request=None, responses=shapes.PromotionSerializer(many=True))
    def post(self, request: Request, project_id: int, method: str, number: int) -> Response:
        """Leave this version, which must be in use, for the one before it. Gives the history."""
        roll_back(self.access, method, find_version(self.access, method, number).number)
        return self.history()


class Promotions(VersionView):
    @extend_schema(responses=shapes.PromotionSerializer(many=True))
    def get(self, request: Request, project_id: int, method: str) -> Response:
        """Who changed the version in use, and when. Newest first."""
        return self.history()


def _validations(validations: list[Validation]) -> Any:
    context = {"lapsed": lapsed_among(validations)}
    return shapes.ModelValidationSerializer(validations, many=True, context=context).data


class Validations(VersionView):
    @extend_schema(responses=shapes.ModelValidationSerializer(many=True))
    def get(self, request: Request, project_id: int, method: str) -> Response:
        """Newest first. A model's latest stands, unless it is withdrawn or has lapsed."""
        own = Validation.objects.binding(self.project.organisation, method)
        return Response(_validations(list(own.select_related("made_by"))))


class Withdraw(ModelsView):
    @extend_schema(request=None, responses=shapes.ModelValidationSerializer)
    def post(self, request: Request, project_id: int, method: str, validation_id: int) -> Response:
        """The model's new results are indicative again."""
        validation = find_validation(self.access, method, validation_id)
        withdraw_validation(self.access, validation)
        return Response(_validations([validation])[0])


class Imports(ModelsView):
    @extend_schema(request=shapes.ModelImportSerializer, responses={202: JobSerializer})
    def post(self, request: Request, project_id: int, method: str) -> Response:
        """A job checks the file, then moves it from the uploads to the versions."""
        wanted = self.given(shapes.ModelImportSerializer)["upload"]
        upload = self.project.uploads.filter(pk=wanted).first()
        if upload is None:
            raise ValidationError({"upload": "The project has no such upload."})
        return Response(JobSerializer(start_import(self.access, self.trainable, upload)).data, 202)


class Rerun(ProjectApiView):
    @extend_schema(responses=shapes.RerunCountSerializer)
    def get(self, request: Request, project_id: int, method: str) -> Response:
        """How many of the project's uploads have results from another model or validation."""
        waiting = awaiting_rerun(self.project, find_trainable(method).method)
        return Response({"uploads": waiting.count()})

    @extend_schema(request=None, responses={202: shapes.RerunCountSerializer})
    def post(self, request: Request, project_id: int, method: str) -> Response:
        """Analyse those again. The new results supersede the old."""
        return Response({"uploads": rerun(self.access, find_trainable(method).method)}, 202)
