from typing import Any

from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.serializers import Serializer

from roadqa.projects.access import ProjectApiView
from roadqa.training.registry import Trainable
from roadqa.training.rights import require_model_manager
from roadqa.ui.serializers import valid_data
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

    def body(self, shape: type[Serializer[Any]]) -> dict[str, Any]:
        return valid_data(shape(data=self.request.data))
