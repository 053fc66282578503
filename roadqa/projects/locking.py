import time

from django.db import connection

from roadqa.projects.models import Project

SQLITE_RETRIES_EVERY_S = 0.1


def lock_project(project_id: int) -> None:
    """Writers of one project's results and sites take turns, until their transaction ends.

    Otherwise a run could be placed on a centreline that is being replaced.
    """
    Project.objects.select_for_update(no_key=True).filter(pk=project_id).values("pk").first()


def let_others_write() -> None:
    """Call between the transactions of a long task.

    SQLite keeps no queue: a waiting writer tries again now and then, and would miss a short gap.
    """
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(1.1 * SQLITE_RETRIES_EVERY_S)
