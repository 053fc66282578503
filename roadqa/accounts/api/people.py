from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.accounts import second_factor
from roadqa.accounts.api.account import UserApiView
from roadqa.accounts.api.serializers import AccountSerializer, RemovalSerializer
from roadqa.accounts.ending import cut_off_provider
from roadqa.accounts.models import User
from roadqa.accounts.removal import remove_person


class AdministratorApiView(UserApiView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if not self.user.is_administrator:
            raise Http404


class PeopleView(AdministratorApiView):
    """Every account, for administrators."""

    queryset = User.objects.annotate(has_second_factor=second_factor.HAS_ONE).order_by("pk")
    serializer_class = AccountSerializer
    lookup_url_kwarg = "user_id"
    filterset_fields = ["email"]


class People(PeopleView, generics.ListAPIView):
    pass


class Person(PeopleView, generics.RetrieveAPIView):
    @extend_schema(parameters=[RemovalSerializer])
    def delete(self, request: Request, user_id: int) -> Response:
        """Removes the person from the installation. Their results and the history stay."""
        choice = RemovalSerializer(data=request.query_params)
        choice.is_valid(raise_exception=True)
        remove_person(self.get_object(), **choice.validated_data)
        return Response(status=204)


class SecondFactor(PeopleView, generics.DestroyAPIView):
    """Forgets the person's authenticator app and recovery codes, and signs them out."""

    def perform_destroy(self, instance: User) -> None:
        second_factor.reset(instance)


class ProviderLink(PeopleView, generics.DestroyAPIView):
    """Unlinks the person from single sign-on, and signs them out."""

    def perform_destroy(self, instance: User) -> None:
        cut_off_provider(instance)
