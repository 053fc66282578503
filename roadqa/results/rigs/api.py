from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.projects.access import ProjectApiView
from roadqa.projects.models import Role
from roadqa.results.models import Rig
from roadqa.results.rigs import saving
from roadqa.results.rigs.choosing import rigs_for
from roadqa.results.submissions_api.fields import settings_field
from roadqa.ui.serializers import Strict, id_field


class RigSerializer(s.ModelSerializer[Rig]):
    settings = settings_field(required=False, help_text="Replaces all that the rig held.")

    class Meta:
        model = Rig
        fields = ["id", "method", "name", "settings", "is_automatic", "changed_at"]


class RigEditSerializer(RigSerializer):
    method = s.CharField(read_only=True)


class RigChoiceSerializer(Strict):
    rig = id_field(allow_null=True)


class RigSavingSerializer(Strict):
    name = s.CharField(max_length=100)
    is_automatic = s.BooleanField(default=True, help_text="Use it for new files laid out alike.")


class RigView(ProjectApiView, generics.GenericAPIView[Rig]):
    write_role = Role.TECHNICIAN
    filter_backends = []
    serializer_class: type[RigSerializer] = RigSerializer
    queryset = Rig.objects.none()
    lookup_url_kwarg = "rig_id"

    def get_queryset(self) -> QuerySet[Rig]:
        return rigs_for(self.project, self.access.user)


class Rigs(RigView, generics.ListCreateAPIView[Rig]):
    """The organisation's rigs. A file whose `instrument` detail names one is read with it."""

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = saving.add_rig(self.access, **serializer.validated_data)


class OneRig(RigView, generics.RetrieveUpdateDestroyAPIView[Rig]):
    """Changing or deleting a rig leaves earlier results as they are."""

    serializer_class = RigEditSerializer

    def perform_update(self, serializer: Any) -> None:
        saving.edit_rig(self.access, serializer.instance, **serializer.validated_data)

    def perform_destroy(self, instance: Rig) -> None:
        saving.delete_rig(self.access, instance)


class SubmissionRig(RigView):
    @extend_schema(request=RigChoiceSerializer, responses={204: None})
    def put(self, request: Request, project_id: int, submission_id: int) -> Response:
        """Analyse the files again with this rig, or with none."""
        submission = get_object_or_404(self.project.submissions, pk=submission_id)
        said = RigChoiceSerializer(data=request.data)
        said.is_valid(raise_exception=True)
        pk = said.validated_data["rig"]
        rig = get_object_or_404(self.get_queryset(), pk=pk) if pk else None
        saving.use_rig(self.access, submission, rig)
        return Response(status=204)

    @extend_schema(request=RigSavingSerializer, responses={201: RigSerializer})
    def post(self, request: Request, project_id: int, submission_id: int) -> Response:
        """Save what the files were read with as a new rig."""
        submission = get_object_or_404(self.project.submissions, pk=submission_id)
        said = RigSavingSerializer(data=request.data)
        said.is_valid(raise_exception=True)
        rig = saving.save_rig(self.access, submission, **said.validated_data)
        return Response(RigSerializer(rig).data, status=201)
