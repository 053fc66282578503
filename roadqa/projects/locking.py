from roadqa.projects.models import Project


def lock_project(project_id: int) -> None:
    """Writers of one project's results and sites take turns, until their transaction ends.

    Otherwise a run could be placed on a centreline that is being replaced.
    """
    Project.objects.select_for_update(no_key=True).filter(pk=project_id).values("pk").first()
