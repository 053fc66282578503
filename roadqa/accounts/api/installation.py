from typing import Any

from django.db import transaction
from rest_framework import generics

from roadqa.accounts import second_factor
from roadqa.accounts.api.people import AdministratorApiView
from roadqa.accounts.api.serializers import InstallationSerializer
from roadqa.accounts.models import Installation


class InstallationSettings(AdministratorApiView, generics.RetrieveUpdateAPIView):
    """The basemap and whether two-step sign-in is required, for administrators."""

    serializer_class = InstallationSerializer

    def get_object(self) -> Installation:
        return Installation.current()

    @transaction.atomic
    def perform_update(self, serializer: Any) -> None:
        if "requires_second_factor" in serializer.validated_data:
            second_factor.require(self.user, serializer.validated_data["requires_second_factor"])
        serializer.instance.change(**serializer.validated_data)
