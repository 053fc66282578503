"""What was read from a tray's photos, and what people did about it. Rows are only ever added."""

from django.db import models

from roadqa.accounts.models import User
from roadqa.coating.models.laboratory import GradeTree
from roadqa.coating.models.tray import Tray
from roadqa.training.models import Validation
from workers.coating.spec import SCORE, STONE_COUNT


class Reading(models.Model):
    """A model's result, or a person's confirmation of one. A held tray's is published nowhere."""

    tray = models.ForeignKey(Tray, models.CASCADE, related_name="readings")
    # Of a confirmed one: what was corrected, and a stamp of it together with the corrections.
    automatic = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    stamp = models.CharField(max_length=16, blank=True)

    method_version = models.CharField(max_length=20)
    input_hashes = models.JSONField(default=list)
    model_hash = models.CharField(max_length=64, blank=True)
    validation = models.ForeignKey(Validation, models.RESTRICT, null=True, related_name="+")
    settings = models.JSONField(default=dict)
    inferred = models.JSONField(default=dict)
    # Each original's role in a data set, to its hash. The bare aggregate's photo is among them.
    originals = models.JSONField(default=dict)
    # Null for the default cut-offs.
    tree = models.ForeignKey(GradeTree, models.RESTRICT, null=True, related_name="+")

    values = models.JSONField(default=dict)
    bases = models.JSONField(default=dict)
    notes = models.JSONField(default=dict)
    warnings = models.JSONField(default=list)
    stones = models.JSONField(default=list)
    # File name to hash.
    artefacts = models.JSONField(default=dict)

    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{'Confirmed' if self.automatic_id else 'Automatic'} reading of {self.tray}"

    @property
    def shows_thickness(self) -> bool:
        return SCORE.key in self.values

    @property
    def is_loose(self) -> bool:
        return STONE_COUNT.key not in self.values


class Correction(models.Model):
    """It names places on the photo and never a stone's number, so it holds after any rerun."""

    class State(models.TextChoices):
        APPLIED = "applied"
        UNDONE = "undone"
        # Undone and then passed over by a new one, so it can no longer be redone.
        DROPPED = "dropped"

    tray = models.ForeignKey(Tray, models.CASCADE, related_name="corrections")
    # A `workers.coating.corrections.acts.Act`.
    act = models.JSONField()
    state = models.CharField(max_length=10, choices=State, default=State.APPLIED)
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.act['kind']} on {self.tray}"
