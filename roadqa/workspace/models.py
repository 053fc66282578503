from typing import Self

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from roadqa.accounts.models import Membership, User
from roadqa.projects.models import Project, ProjectRole, Role


class ShareLinkQuerySet(models.QuerySet["ShareLink"]):
    def open(self) -> Self:
        """Its maker has seen the link, so it ends with their right to share."""
        maker = {"user": OuterRef("created_by"), "user__is_active": True}
        manages = ProjectRole.objects.filter(project=OuterRef("project"), role=Role.MANAGER)
        owns = Membership.objects.filter(organisation=OuterRef("project__organisation"))
        may_share = Q(Exists(manages.filter(**maker))) | Exists(owns.filter(is_owner=True, **maker))
        return self.filter(may_share, revoked_at=None, expires_at__gt=timezone.now())


class ShareLink(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="share_links")
    # For the project's managers. The shared page does not show it.
    name = models.CharField(max_length=100)
    secret_digest = models.CharField(max_length=64, unique=True)
    # Pavement layers by name, and quantities by key.
    layers = models.JSONField(default=list)
    quantities = models.JSONField(default=list)
    created_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)

    objects = ShareLinkQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name


class Overview(models.Model):
    """What the home page needs of a project and is slow to work out. It can always be rebuilt."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    stamp = models.CharField(max_length=64)
    # Each site's id, length and a few evenly spaced points.
    lines = models.JSONField()
    # Each has a layer's name, its site's id and name, and how many working days it is behind.
    late = models.JSONField()

    def __str__(self) -> str:
        return f"Overview of {self.project}"
