"""Model versions, which of them is in use, and the evidence for them. Rows are only ever added."""

from functools import cached_property
from typing import Self, TypeVar

from django.db import models

from roadqa.accounts.models import Organisation, User
from roadqa.projects.models import Project
from roadqa.storage.files import Stored
from workers.learning.card import Card
from workers.learning.model import MODEL_SUFFIX

ORGANISATIONS = Stored("organisations")
Decision = TypeVar("Decision", bound=models.Model)


def organisation_folder(organisation_id: int) -> Stored:
    return ORGANISATIONS / str(organisation_id)


class ModelVersion(models.Model):
    """The starter is number 0. It belongs to nobody, so its instance is never saved."""

    class Origin(models.TextChoices):
        STARTER = "starter"
        TRAINED = "trained"
        IMPORTED = "imported"

    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="+")
    method = models.CharField(max_length=30)
    number = models.PositiveIntegerField()
    sha256 = models.CharField(max_length=64)
    origin = models.CharField(max_length=10, choices=Origin)
    # A copy of the file's card, so that no page opens the file.
    card_json = models.JSONField()
    # Whose data or files it was made from, also through the model that it started from.
    project_ids = models.JSONField(default=list)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(
                fields=["organisation", "method", "number"], name="one_model_a_number"
            ),
            models.UniqueConstraint(fields=["organisation", "sha256"], name="same_model_once"),
        ]

    def __str__(self) -> str:
        return f"Version {self.number}" + {
            "starter": " (starter)",
            "imported": " (imported)",
        }.get(self.origin, "")

    @cached_property
    def card(self) -> Card:
        return Card.model_validate(self.card_json)

    @property
    def file(self) -> Stored:
        """Of a saved version."""
        return organisation_folder(self.organisation_id) / "models" / self.sha256

    @property
    def file_name(self) -> str:
        return f"{self.method}-version-{self.number}{MODEL_SUFFIX}"


class DecisionQuerySet(models.QuerySet[Decision]):
    def binding(self, organisation: Organisation, method: str) -> Self:
        """What was decided in a sample project never holds for a real one."""
        real = Project.objects.filter(is_sample=False).values("organisation")
        own = self.filter(organisation=organisation, method=method)
        return own.exclude(in_sample=True, organisation__in=real)


class Promotion(models.Model):
    """One line of the log. The latest names the version in use."""

    class Action(models.TextChoices):
        PROMOTED = "promoted"
        ROLLED_BACK = "rolled_back", "Rolled back to"

    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="+")
    method = models.CharField(max_length=30)
    action = models.CharField(max_length=12, choices=Action)
    # Null for the starter.
    version = models.ForeignKey(ModelVersion, models.RESTRICT, null=True, related_name="+")
    in_sample = models.BooleanField(default=False)
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField(auto_now_add=True)

    objects = DecisionQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.get_action_display()} {self.version or 'the starter'}"


class Validation(models.Model):
    """A model's agreement with reference tests. Only a withdrawal is ever added to the row."""

    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="+")
    method = models.CharField(max_length=30)
    model_hash = models.CharField(max_length=64)
    quantity = models.CharField(max_length=50)
    # Of `error`, `bias` and `tolerance`.
    unit = models.CharField(max_length=20, blank=True)
    error = models.FloatField()
    bias = models.FloatField()
    n = models.PositiveIntegerField()
    tolerance = models.FloatField()
    # The model's own tests, and those they were held against. Not everyone may see them.
    test_ids = models.JSONField(default=list)
    reference_test_ids = models.JSONField(default=list)
    # Only the method's own app knows what this means.
    correction = models.JSONField(null=True)
    in_sample = models.BooleanField(default=False)
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField(auto_now_add=True)
    withdrawn_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    withdrawn_at = models.DateTimeField(null=True)

    objects = DecisionQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"error {self.error:.3g} {self.unit}".rstrip() + f", n = {self.n}"
