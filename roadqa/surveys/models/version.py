import uuid

from django.db import models

from roadqa.jobs.events import publish
from roadqa.projects.models import Project


class WorksVersion(models.Model):
    """Renewed by every change to a project's stacks, records or plan, which outdates caches."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    token = models.UUIDField(default=uuid.uuid4)

    def __str__(self) -> str:
        return str(self.token)

    @classmethod
    def renew(cls, project_id: int) -> None:
        cls.objects.update_or_create(project_id=project_id, defaults={"token": uuid.uuid4()})
        publish(project_id, "progress")
