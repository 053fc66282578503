from roadqa.jobs.events import publish
from roadqa.projects.models import Project


def announce_models(organisation_id: int, method: str) -> None:
    """Models are shared, so the pages of all the organisation's projects hear of a change."""
    projects = Project.objects.filter(organisation=organisation_id)
    for project_id in projects.values_list("pk", flat=True):
        publish(project_id, "models", method=method)
