from typing import Any

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.acceptance.models import Disposition, NonConformance
from roadqa.acceptance.nonconformances import acts
from roadqa.acceptance.nonconformances.photos import add_photo
from roadqa.accounts.models import User
from roadqa.projects.access import ProjectApiView
from roadqa.projects.models import Role
from roadqa.results.artefacts import artefact_file
from roadqa.results.history.views import ActSerializer
from roadqa.ui.api import AnyAccept
from roadqa.ui.serializers import Strict, id_field
from roadqa.web.downloads import opened


class NonConformanceSerializer(s.ModelSerializer):
    class Meta:
        model = NonConformance
        exclude = ("project",)


class NonConformancePhotoSerializer(s.Serializer):
    id = s.IntegerField()
    upload = s.IntegerField(source="upload_id")
    picture = s.CharField(help_text="The hash of the copy, or blank while there is none.")


class FullNonConformanceSerializer(NonConformanceSerializer):
    course = ActSerializer(many=True, help_text="Its entries in the history, with its comments.")
    photos = NonConformancePhotoSerializer(many=True)


class FailedLotSerializer(Strict):
    lot = id_field()


class CommentSerializer(Strict):
    text = s.CharField(max_length=2000)


class NewOwnerSerializer(Strict):
    owner = id_field()


class UploadedPhotoSerializer(Strict):
    upload = id_field()


class RetestPairSerializer(Strict):
    first = id_field()
    retest = id_field()


class ReasonsSerializer(Strict):
    reasons = s.CharField(max_length=2000)


class DispositionSerializer(ReasonsSerializer):
    disposition = s.ChoiceField(Disposition.choices)


class Cases(ProjectApiView, generics.ListAPIView):
    queryset = NonConformance.objects.none()
    serializer_class = NonConformanceSerializer

    def get_queryset(self) -> Any:
        return self.project.nonconformances.all()

    @extend_schema(request=FailedLotSerializer, responses={201: NonConformanceSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Deciding a lot as failed opens one by itself. This is for one that is not decided."""
        lot = get_object_or_404(self.project.lots, pk=self.given(FailedLotSerializer)["lot"])
        return Response(NonConformanceSerializer(acts.open_for(self.access, lot)).data, 201)


class Case(ProjectApiView):
    @extend_schema(responses=FullNonConformanceSerializer)
    def get(self, request: Request, project_id: int, case_id: int) -> Response:
        case = get_object_or_404(self.project.nonconformances, pk=case_id)
        return Response(FullNonConformanceSerializer(case).data)


class CaseAct(ProjectApiView):
    serializer_class: type[s.Serializer]

    @extend_schema(responses=FullNonConformanceSerializer)
    def post(self, request: Request, project_id: int, case_id: int) -> Response:
        case = get_object_or_404(self.project.nonconformances, pk=case_id)
        self.act(case, self.given(self.serializer_class))
        return Response(FullNonConformanceSerializer(case).data)

    def act(self, case: NonConformance, given: dict[str, Any]) -> None:
        raise NotImplementedError


class Comment(CaseAct):
    write_role, serializer_class = Role.TECHNICIAN, CommentSerializer

    def act(self, case: NonConformance, given: dict[str, Any]) -> None:
        acts.comment(self.access, case, **given)


class Photos(CaseAct):
    write_role, serializer_class = Role.TECHNICIAN, UploadedPhotoSerializer

    def act(self, case: NonConformance, given: dict[str, Any]) -> None:
        add_photo(self.access, case, get_object_or_404(self.project.uploads, pk=given["upload"]))


class Retest(CaseAct):
    write_role, serializer_class = Role.TECHNICIAN, RetestPairSerializer

    def act(self, case: NonConformance, given: dict[str, Any]) -> None:
        tests = {name: get_object_or_404(self.project.tests, pk=pk) for name, pk in given.items()}
        acts.link_retest(self.access, case, **tests)


class Owner(CaseAct):
    serializer_class = NewOwnerSerializer

    def act(self, case: NonConformance, given: dict[str, Any]) -> None:
        owner: User = get_object_or_404(acts.possible_owners(self.project), pk=given["owner"])
        acts.assign(self.access, case, owner)


class Close(CaseAct):
    serializer_class = DispositionSerializer

    def act(self, case: NonConformance, given: dict[str, Any]) -> None:
        acts.close(self.access, case, **given)


class Reopen(CaseAct):
    serializer_class = ReasonsSerializer

    def act(self, case: NonConformance, given: dict[str, Any]) -> None:
        acts.reopen(self.access, case, **given)


class Picture(AnyAccept, ProjectApiView):
    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, request: Request, project_id: int, case_id: int, photo_id: int) -> FileResponse:
        case = get_object_or_404(self.project.nonconformances, pk=case_id)
        photo = get_object_or_404(case.photos.exclude(picture=""), pk=photo_id)
        missing = f"The copy of {photo} is missing from the server."
        stream = opened(artefact_file(project_id, photo.picture), missing)
        headers = {"Cache-Control": "private, max-age=3600"}
        return FileResponse(stream, content_type="image/jpeg", headers=headers)
