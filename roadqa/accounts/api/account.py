from typing import Any, cast

from django.db.models import QuerySet, prefetch_related_objects
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from roadqa.accounts.api.serializers import MeSerializer, NewTokenSerializer, TokenSerializer
from roadqa.accounts.models import ApiToken, User, digest
from roadqa.accounts.tokens import issue_token, revoke
from roadqa.accounts.users import rename
from roadqa.ui.serializers import valid_data


class UserApiView(generics.GenericAPIView):
    # Changes are partial, so there is no PUT.
    http_method_names = ["get", "post", "patch", "delete", "head", "options"]

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def validated(self) -> dict[str, Any]:
        return valid_data(self.get_serializer(data=self.request.data))


class Me(UserApiView, generics.RetrieveUpdateAPIView):
    """The account that the token or session belongs to."""

    serializer_class = MeSerializer

    def get_object(self) -> User:
        prefetch_related_objects([self.user], "memberships__organisation")
        return self.user

    def perform_update(self, serializer: BaseSerializer) -> None:
        rename(self.user, serializer.validated_data.get("name", self.user.name))


class TokenView(UserApiView):
    """Your own API tokens."""

    queryset = ApiToken.objects.none()
    serializer_class = TokenSerializer
    lookup_url_kwarg = "token_id"

    def get_queryset(self) -> QuerySet[ApiToken]:
        return ApiToken.objects.filter(user=self.user.pk)


class Tokens(TokenView, generics.ListAPIView):
    @extend_schema(responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        secret = issue_token(self.user, self.validated()["name"])
        token = ApiToken.objects.get(secret_digest=digest(secret))
        return Response(NewTokenSerializer(token, context={"secret": secret}).data, 201)


class Token(TokenView, generics.DestroyAPIView):
    def perform_destroy(self, instance: ApiToken) -> None:
        revoke(instance)
