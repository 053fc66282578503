"""The plan: a baseline, its dated revisions, and the days that are worked."""

from django.db import models

from roadqa.accounts.models import User
from roadqa.projects.models import Project
from roadqa.surveys.models.stretch import LayerStretch


class Weighting(models.TextChoices):
    VOLUME = "volume", "design volume"
    TONNES = "tonnes", "design tonnes"
    AREA = "area", "design area"
    LENGTH = "length", "lane length"


class PlanRevision(models.Model):
    """A whole plan for the project. Only the latest can be changed."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="plan_revisions")
    # 0 is the baseline.
    number = models.PositiveSmallIntegerField()
    # Null for the baseline, which holds from the start.
    effective_on = models.DateField(null=True)
    reason = models.CharField(max_length=500, blank=True)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="one_revision_a_number")
        ]

    def __str__(self) -> str:
        return f"Revision {self.number}" if self.number else "Baseline"


class PlanItem(LayerStretch):
    revision = models.ForeignKey(PlanRevision, models.CASCADE, related_name="items")
    start_on = models.DateField()
    finish_on = models.DateField()

    class Meta:
        ordering = ["start_on", "pk"]

    def __str__(self) -> str:
        return f"{self.layer} in {self.lane} from {self.start_on}"


def monday_to_friday() -> list[int]:
    return [0, 1, 2, 3, 4]


class WorkCalendar(models.Model):
    """How a project's progress is counted."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    # Monday is 0.
    weekdays = models.JSONField(default=monday_to_friday)
    # ISO dates.
    holidays = models.JSONField(default=list)
    weighting = models.CharField(max_length=10, choices=Weighting, default=Weighting.VOLUME)

    def __str__(self) -> str:
        return f"Working days of {self.project}"

    @classmethod
    def of(cls, project: Project) -> "WorkCalendar":
        return cls.objects.filter(project=project).first() or cls(project=project)
