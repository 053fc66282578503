from django.db import models

from roadqa.accounts.models import Organisation, User
from roadqa.projects.models import Project


class Rig(models.Model):
    """An instrument's settings under a name: a robot's geometry, or a microphone's calibration."""

    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="rigs")
    method = models.CharField(max_length=30)
    name = models.CharField(max_length=100)
    settings = models.JSONField(default=dict)
    # Of the layout of the file that it was saved from.
    signature = models.CharField(max_length=64, blank=True)
    is_automatic = models.BooleanField("use it for new files laid out alike", default=False)
    # People from outside the organisation see it only in this project.
    made_in = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="+")
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    changed_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["method", "name"]
        constraints = [
            models.UniqueConstraint(
                fields=["organisation", "method", "name"], name="one_rig_a_name"
            )
        ]

    def __str__(self) -> str:
        return self.name
