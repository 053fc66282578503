from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from roadqa.accounts import invitations, organisations
from roadqa.accounts.api import serializers
from roadqa.accounts.api.account import UserApiView
from roadqa.accounts.models import Membership, Organisation, OrganisationInvitation


class Organisations(UserApiView, generics.ListCreateAPIView):
    """Your organisations. An administrator sees them all, and may add one."""

    serializer_class = serializers.OrganisationSerializer

    def get_queryset(self) -> QuerySet[Organisation]:
        if getattr(self, "swagger_fake_view", False):
            return Organisation.objects.none()
        return Organisation.objects.visible(self.user)

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if request.method == "POST" and not self.user.is_administrator:
            raise PermissionDenied("Only an administrator can add an organisation.")

    def perform_create(self, serializer: BaseSerializer) -> None:
        serializer.instance = organisations.create_organisation(**serializer.validated_data)


class OrganisationApiView(UserApiView):
    organisation: Organisation
    filter_backends = []

    def needs_an_owner(self) -> bool:
        return self.request.method not in SAFE_METHODS

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.organisation = organisations.enter(
            self.user, kwargs["organisation_id"], to_manage=self.needs_an_owner()
        )


class OrganisationDetail(OrganisationApiView, generics.RetrieveUpdateAPIView):
    """Members may read it, and owners change it."""

    serializer_class = serializers.OrganisationSerializer

    def get_object(self) -> Organisation:
        return self.organisation

    def perform_update(self, serializer: BaseSerializer) -> None:
        organisations.edit_organisation(self.organisation, **serializer.validated_data)


class MemberView(OrganisationApiView):
    """An organisation's members. Removing one ends their roles in its projects."""

    queryset = Membership.objects.none()
    serializer_class = serializers.MemberSerializer
    lookup_field = "user_id"

    def get_queryset(self) -> QuerySet[Membership]:
        return organisations.members_of(self.organisation)


class Members(MemberView, generics.ListAPIView):
    pass


class Member(MemberView, generics.RetrieveUpdateDestroyAPIView):
    def needs_an_owner(self) -> bool:
        is_leaving = self.request.method == "DELETE" and self.kwargs["user_id"] == self.user.pk
        return super().needs_an_owner() and not is_leaving

    def perform_update(self, serializer: Any) -> None:
        if "is_owner" in serializer.validated_data:
            organisations.set_owner(serializer.instance, serializer.validated_data["is_owner"])

    def perform_destroy(self, instance: Membership) -> None:
        organisations.remove_member(instance)


class InvitationView(OrganisationApiView):
    """Open invitations to an organisation, for its owners."""

    queryset = OrganisationInvitation.objects.none()
    serializer_class = serializers.InvitationSerializer
    lookup_url_kwarg = "invitation_id"

    def needs_an_owner(self) -> bool:
        return True

    def get_queryset(self) -> QuerySet[OrganisationInvitation]:
        return self.organisation.invitations.open().select_related("invited_by")


class Invitations(InvitationView, generics.ListAPIView):
    @extend_schema(responses={201: serializers.IssuedSerializer})
    def post(self, request: Request, organisation_id: int) -> Response:
        issued = invitations.invite_member(self.organisation, self.user, **self.validated())
        return Response(serializers.IssuedSerializer(issued).data, 201)


class Invitation(InvitationView, generics.DestroyAPIView):
    def perform_destroy(self, instance: OrganisationInvitation) -> None:
        invitations.revoke(instance)
