"""What holds for many trays."""

from django.db import models

from roadqa.accounts.models import Organisation, User
from roadqa.projects.models import Project
from roadqa.training.models.version import DecisionQuerySet
from roadqa.uploads.models import MAX_NAME_LENGTH, Upload


class BlindEntry(models.Model):
    """Where a project has one, each new photo's figures wait for this many estimates."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    operators = models.PositiveSmallIntegerField()

    def __str__(self) -> str:
        return f"Blind entry for {self.operators}"


class BarePhoto(models.Model):
    """The uncoated aggregate, for every tray of the project with that aggregate and source."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="bare_photos")
    aggregate = models.CharField(max_length=100)
    source = models.CharField(max_length=100, blank=True)
    # As `Tray.aggregate_key`.
    key = models.CharField(max_length=16)
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="+")
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["aggregate", "source"]
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_bare_photo")]

    def __str__(self) -> str:
        return f"{self.aggregate} ({self.source})" if self.source else self.aggregate


class GradeTree(models.Model):
    """A decision tree fitted to an organisation's own grades."""

    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="+")
    method = models.CharField(max_length=30, default="coating")
    number = models.PositiveIntegerField()
    tree = models.JSONField()
    # What it was fitted to, and how it did on trays that were left out.
    facts = models.JSONField(default=dict)
    is_in_use = models.BooleanField(default=False)
    in_sample = models.BooleanField(default=False)
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField(auto_now_add=True)

    objects = DecisionQuerySet.as_manager()

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["organisation", "number"], name="one_tree_a_number")
        ]

    def __str__(self) -> str:
        return f"Grade tree {self.number}"
