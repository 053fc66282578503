from typing import Any

from django.shortcuts import get_object_or_404

from roadqa.accounts.api.account import UserApiView
from roadqa.projects.access import ProjectApiView
from roadqa.projects.models import Site


class WorksView(ProjectApiView, UserApiView):
    serializer_class: Any

    def get_serializer_context(self) -> dict[str, Any]:
        # The schema is made without a request to any project.
        return {"project": self.project if hasattr(self, "access") else None}

    def site(self) -> Site:
        return get_object_or_404(self.project.sites, pk=self.kwargs["site_id"])
