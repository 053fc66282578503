from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from roadqa.coating.models import Tray
from roadqa.projects.access import ProjectApiView
from roadqa.projects.models import Project, Role
from roadqa.results.submissions_api.parsing import BoundedJsonParser


def trays_of(project: Project) -> QuerySet[Tray]:
    related = ("project", "test__analysis", "test__mix", "test__submission__job")
    return project.trays.select_related(*related).prefetch_related("estimates")


class CoatingView(ProjectApiView):
    parser_classes = [BoundedJsonParser]
    write_role = Role.TECHNICIAN

    def tray(self) -> Tray:
        return get_object_or_404(trays_of(self.project), pk=self.kwargs["tray_id"])
