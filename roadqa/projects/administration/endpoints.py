from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from roadqa.accounts import invitations
from roadqa.accounts.api.account import UserApiView
from roadqa.projects import roles
from roadqa.projects.access import ProjectApiView
from roadqa.projects.administration import serializers
from roadqa.projects.creation import create_project, edit_project
from roadqa.projects.mixes import delete_mix, save_mix
from roadqa.projects.models import Mix, Project, ProjectInvitation, Role


class Projects(UserApiView, generics.ListCreateAPIView):
    """The projects that you have a role in. Whoever starts one becomes its manager."""

    queryset = Project.objects.none()
    filter_backends = []

    def get_serializer_class(self) -> type[BaseSerializer]:
        is_new = self.request.method == "POST"
        return serializers.NewProjectSerializer if is_new else serializers.ProjectSerializer

    def get_queryset(self) -> QuerySet[Project]:
        return Project.objects.visible(self.user).select_related("organisation")

    def perform_create(self, serializer: BaseSerializer) -> None:
        serializer.instance = create_project(user=self.user, **serializer.validated_data)


class SettingsView(ProjectApiView, UserApiView):
    filter_backends = []


class ProjectDetail(SettingsView, generics.RetrieveUpdateAPIView):
    """Anyone with a role may read a project, and its managers change it."""

    serializer_class = serializers.ProjectSerializer

    def get_object(self) -> Project:
        return self.project

    def perform_update(self, serializer: BaseSerializer) -> None:
        edit_project(self.project, **serializer.validated_data)


class Roles(SettingsView, generics.ListAPIView):
    """Who has a role in the project. To add someone without an account, invite them."""

    def get_serializer_class(self) -> type[BaseSerializer]:
        is_new = self.request.method == "POST"
        return serializers.NewRoleSerializer if is_new else serializers.HolderSerializer

    def get_queryset(self) -> Any:
        return roles.holders(self.project)

    @extend_schema(responses={201: serializers.HolderSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        holder = roles.give_role(self.project, **self.validated())
        return Response(serializers.HolderSerializer(holder).data, 201)


class RoleDetail(SettingsView, generics.RetrieveUpdateDestroyAPIView):
    """One person's role, by their user id."""

    serializer_class = serializers.HolderSerializer

    def get_object(self) -> roles.Holder:
        for holder in roles.holders(self.project):
            if holder.user.pk == self.kwargs["user_id"]:
                return holder
        raise Http404("That person has no role in this project.")

    def perform_update(self, serializer: Any) -> None:
        if role := serializer.validated_data.get("role"):
            serializer.instance = roles.change_role(self.project, serializer.instance.user, role)

    def perform_destroy(self, instance: roles.Holder) -> None:
        roles.end_role(self.project, instance.user)


class InvitationView(SettingsView):
    """Open invitations to a project, for its managers."""

    read_role = Role.MANAGER
    queryset = ProjectInvitation.objects.none()
    serializer_class = serializers.ProjectInvitationSerializer
    lookup_url_kwarg = "invitation_id"

    def get_queryset(self) -> QuerySet[ProjectInvitation]:
        return self.project.invitations.open().select_related("invited_by")


class Invitations(InvitationView, generics.ListAPIView):
    @extend_schema(responses={201: serializers.ProjectIssuedSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        issued = roles.invite(self.project, self.user, **self.validated())
        return Response(serializers.ProjectIssuedSerializer(issued).data, 201)


class Invitation(InvitationView, generics.DestroyAPIView):
    def perform_destroy(self, instance: ProjectInvitation) -> None:
        invitations.revoke(instance)


class MixView(SettingsView):
    """A project's mixes. One that is in use cannot be deleted."""

    queryset = Mix.objects.none()
    serializer_class = serializers.MixSerializer
    lookup_url_kwarg = "mix_id"

    def get_queryset(self) -> QuerySet[Mix]:
        return self.project.mixes.all()


class Mixes(MixView, generics.ListCreateAPIView):
    def perform_create(self, serializer: BaseSerializer) -> None:
        serializer.instance = save_mix(Mix(project=self.project), **serializer.validated_data)


class MixDetail(MixView, generics.RetrieveUpdateDestroyAPIView):
    def perform_update(self, serializer: Any) -> None:
        save_mix(serializer.instance, **serializer.validated_data)

    def perform_destroy(self, instance: Mix) -> None:
        delete_mix(instance)
