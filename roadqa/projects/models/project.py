"""Projects, who may see them, and their mixes."""

from functools import cache
from typing import Self, TypeVar
from zoneinfo import available_timezones

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Exists, OuterRef, Q

from roadqa.accounts.models import Membership, Organisation, User
from roadqa.projects.names import name_words

ScopedModel = TypeVar("ScopedModel", bound=models.Model)

LARGEST_STONE_MM = 150


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


class Role(models.TextChoices):
    """In rising order: each may do all that the ones before it may."""

    VIEWER = "viewer"
    TECHNICIAN = "technician"
    MANAGER = "manager"


class ProjectQuerySet(models.QuerySet["Project"]):
    def visible(self, principal: User) -> Self:
        """The one visibility rule. Pages, API, tiles, files and sockets all come through here."""
        return self.open_to(principal) if principal.is_active else self.none()

    def viewers_of(self, project_id: int) -> models.QuerySet[User]:
        """The same rule, asked from the project's side."""
        project = self.open_to(OuterRef(OuterRef("pk"))).filter(pk=project_id)
        return User.objects.filter(Exists(project), is_active=True)

    def open_to(self, user: User | OuterRef | int) -> Self:
        """The caller must see to it that the account is active."""
        owned = Membership.objects.filter(user=user, is_owner=True).values("organisation")
        granted = ProjectRole.objects.filter(user=user).values("project")
        return self.filter(Q(organisation__in=owned) | Q(pk__in=granted))


class ProjectScoped(models.QuerySet[ScopedModel]):
    """For any model with a `project`."""

    def visible(self, principal: User) -> Self:
        return self.filter(project__in=Project.objects.visible(principal))


class Project(models.Model):
    class Units(models.TextChoices):
        METRIC = "metric", "Metric (m, mm, °C)"
        US = "us", "US customary (ft, in, °F)"

    class Traffic(models.TextChoices):
        RIGHT = "right", "On the right"
        LEFT = "left", "On the left"

    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="projects")
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True, max_length=2000)
    units = models.CharField(max_length=10, choices=Units, default=Units.METRIC)
    traffic = models.CharField(
        "traffic drives", max_length=10, choices=Traffic, default=Traffic.RIGHT
    )
    time_zone = models.CharField(max_length=64, default="UTC")
    # Whether a result counts for a verdict only once a second person has approved it.
    needs_approval = models.BooleanField(default=False)
    is_sample = models.BooleanField(default=False)
    # While it is set, everyone is a viewer.
    archived_at = models.DateTimeField(null=True, blank=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ProjectQuerySet.as_manager()

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.time_zone not in time_zones():
            raise ValidationError({"time_zone": "Give a time zone's name, such as Europe/Dublin."})


class ProjectRole(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="roles")
    user = models.ForeignKey(User, models.CASCADE, related_name="project_roles")
    role = models.CharField(max_length=20, choices=Role)

    objects = ProjectScoped.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_each")]

    def __str__(self) -> str:
        return f"{self.user}: {self.role}"


class Mix(models.Model):
    class Kind(models.TextChoices):
        DENSE = "dense", "Dense-graded asphalt"
        SMA = "sma", "Stone mastic asphalt"
        SEMI_OPEN = "semi_open", "Semi-open asphalt"
        OPEN = "open", "Open-graded asphalt"
        CHIPSEAL = "chipseal", "Chipseal or surface dressing"
        CONCRETE = "concrete", "Concrete"
        OTHER = "other", "Other"

    project = models.ForeignKey(Project, models.CASCADE, related_name="mixes")
    name = models.CharField(max_length=100)
    kind = models.CharField("type", max_length=20, choices=Kind, default=Kind.OTHER)
    nominal_size_mm = models.FloatField("nominal size (mm)", null=True, blank=True)
    aggregate = models.CharField(max_length=100, blank=True)
    binder = models.CharField(max_length=100, blank=True)
    laid_on = models.DateField(
        null=True, blank=True, help_text="Gives the surface's age to tests that state none."
    )

    objects = ProjectScoped.as_manager()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_mix_a_name")]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        # Sheets name their mix in any letter case, spacing and punctuation.
        others = Mix.objects.filter(project=self.project_id).exclude(pk=self.pk)
        if name_words(self.name) in map(name_words, others.values_list("name", flat=True)):
            raise ValidationError({"name": "The project already has a mix of this name."})
        if self.nominal_size_mm is not None and not 0 < self.nominal_size_mm <= LARGEST_STONE_MM:
            fault = f"Give the size in millimetres, above 0 and up to {LARGEST_STONE_MM}."
            raise ValidationError({"nominal_size_mm": fault})
