from typing import Any

from django.db import transaction
from django.http import Http404
from rest_framework import generics

from roadqa.accounts import second_factor
from roadqa.accounts.api.account import UserApiView
from roadqa.accounts.api.serializers import InstallationSerializer
from roadqa.accounts.models import Installation


class InstallationSettings(UserApiView, generics.RetrieveUpdateAPIView):
    """The basemap and whether two-step sign-in is required, for administrators."""

    serializer_class = InstallationSerializer

    def get_object(self) -> Installation:
        if not self.user.is_administrator:
            raise Http404
        return Installation.current()

    @transaction.atomic
    def perform_update(self, serializer: Any) -> None:
        if "requires_second_factor" in serializer.validated_data:
            second_factor.require(self.user, serializer.validated_data["requires_second_factor"])
        serializer.instance.change(**serializer.validated_data)
