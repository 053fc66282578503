"""The daily paving record, and the sheets that it and the plan are read from."""

from typing import Self

from django.db import models
from django.utils.dateformat import format as date_format

from roadqa.accounts.models import User
from roadqa.projects.models import Mix, Project, ProjectScoped
from roadqa.projects.road import station_label
from roadqa.results.models import Submission
from roadqa.surveys.models.stretch import LayerStretch


class PavingRecordQuerySet(ProjectScoped["PavingRecord"]):
    def current(self) -> Self:
        return self.filter(state=PavingRecord.State.CURRENT)


class PavingRecord(LayerStretch):
    """A correction adds a row and marks the old one, so nothing is erased."""

    class Work(models.TextChoices):
        LAID = "laid", "Laid"
        REWORK = "rework", "Rework"
        REMOVED = "removed", "Removed"

    class State(models.TextChoices):
        CURRENT = "current"
        CORRECTED = "corrected"
        WITHDRAWN = "withdrawn"

    project = models.ForeignKey(Project, models.CASCADE, related_name="paving_records")
    date = models.DateField()
    work = models.CharField(max_length=10, choices=Work, default=Work.LAID)
    width_m = models.FloatField(null=True, blank=True)
    tonnes = models.FloatField(null=True, blank=True)
    mix = models.ForeignKey(Mix, models.RESTRICT, null=True, blank=True, related_name="+")
    remarks = models.CharField(max_length=500, blank=True)
    submission = models.ForeignKey(Submission, models.SET_NULL, null=True, related_name="+")
    corrects = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    state = models.CharField(max_length=10, choices=State, default=State.CURRENT)
    # Of its correction or withdrawal.
    reason = models.CharField(max_length=500, blank=True)
    ended_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    ended_at = models.DateTimeField(null=True)

    objects = PavingRecordQuerySet.as_manager()

    class Meta:
        ordering = ["-date", "-pk"]

    def __str__(self) -> str:
        return f"{self.layer} in {self.lane} on {self.date}"

    @property
    def label(self) -> str:
        """Its number in the database would be taken for a row of the sheet that it came from."""
        chainage = " to ".join(station_label(self.layer.site, end_m) for end_m in self.ends_m)
        return f"{date_format(self.date, 'j M Y')}, {self.lane}, {self.layer}, {chainage}"


class Sheet(models.Model):
    """The rows of a paving record or a plan, as read, which wait to be checked and imported."""

    submission = models.OneToOneField(Submission, models.CASCADE, related_name="sheet")
    rows = models.JSONField(default=list)
    # What its unknown names were taken to mean, by "kind:text".
    meanings = models.JSONField(default=dict, db_default={})
    imported_at = models.DateTimeField(null=True)
    # What was done with it, in words. Blank while it waits.
    outcome = models.CharField(max_length=255, blank=True)

    def __str__(self) -> str:
        return str(self.submission)
