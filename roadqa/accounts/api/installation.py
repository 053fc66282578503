from typing import Any

from django.http import Http404
from rest_framework import generics

from roadqa.accounts.api.account import UserApiView
from roadqa.accounts.api.serializers import InstallationSerializer
from roadqa.accounts.models import Installation


class InstallationSettings(UserApiView, generics.RetrieveUpdateAPIView):
    """The basemap, for administrators."""

    serializer_class = InstallationSerializer

    def get_object(self) -> Installation:
        if not self.user.is_administrator:
            raise Http404
        return Installation.current()

    def perform_update(self, serializer: Any) -> None:
        serializer.instance.change(**serializer.validated_data)
