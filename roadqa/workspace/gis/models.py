from django.db import models

from roadqa.accounts.models import User
from roadqa.projects.models import Project


class Login(models.Model):
    """A PostgreSQL role that may read the views: as one person sees them, or for set projects."""

    name = models.CharField(max_length=63, unique=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    projects = models.ManyToManyField(Project, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def visible_projects(self) -> models.QuerySet[Project]:
        return Project.objects.visible(self.user) if self.user else self.projects.all()
