from django.db import models

from roadqa.accounts.models import User
from roadqa.projects.models import Project, ProjectScoped
from roadqa.results.models import Submission, Test


class FieldEntry(models.Model):
    """Proof that a phone's entry was recorded. It outlives what it made, so nothing comes twice."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="field_entries")
    person = models.ForeignKey(User, models.CASCADE, related_name="+")
    key = models.UUIDField()
    captured_at = models.DateTimeField()
    summary = models.TextField()
    # The id of the test location that it was made at, as the phone's kit gave it.
    target = models.CharField(max_length=50, blank=True)
    test = models.ForeignKey(Test, models.SET_NULL, null=True, related_name="+")
    submission = models.ForeignKey(Submission, models.SET_NULL, null=True, related_name="+")

    objects = ProjectScoped.as_manager()

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["project", "person", "key"], name="one_entry_a_key")
        ]

    def __str__(self) -> str:
        return self.summary
