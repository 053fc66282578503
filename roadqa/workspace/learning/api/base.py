from typing import Any

from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from roadqa.projects.access import ProjectApiView
from roadqa.training.registry import Trainable
from roadqa.training.rights import require_model_manager
from roadqa.workspace.learning.finding import find_trainable


class ModelsView(ProjectApiView):
    """For addresses under models/<method>/. Only the organisation's managers write."""

    everyone_reads = False
    trainable: Trainable

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.trainable = find_trainable(kwargs["method"])
        if not (self.everyone_reads and request.method in SAFE_METHODS):
            require_model_manager(self.access)
