"""Lots, the decisions on them, and their random test locations."""

import uuid
from typing import Any, Self

from django.db import models
from django.db.models import Q
from django.urls import reverse

from roadqa.acceptance.models.specification import Specification
from roadqa.accounts.models import User
from roadqa.projects.models import Lane, Mix, Project, ProjectScoped, Site
from roadqa.projects.road import road_of
from workers.geometry.stations import format_station


class Outcome(models.TextChoices):
    PASS = "pass", "Pass"
    FAIL = "fail", "Fail"
    NOT_ENOUGH = "not_enough", "Not enough tests"


class LotQuerySet(ProjectScoped["Lot"]):
    def standing_at(self, outcome: str) -> Self:
        return self.filter(Q(decision__outcome=outcome) | Q(decision=None, outcome=outcome))


class Lot(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="lots")
    name = models.CharField(max_length=100)
    site = models.ForeignKey(Site, models.RESTRICT, related_name="+")
    # Null is every lane.
    lane = models.ForeignKey(Lane, models.RESTRICT, null=True, blank=True, related_name="+")
    # By name, as tests have it. Blank is whatever is on top.
    layer = models.CharField(max_length=100, blank=True)
    mix = models.ForeignKey(Mix, models.RESTRICT, null=True, blank=True, related_name="+")
    # Distances along the centreline, the smaller first.
    from_m = models.FloatField()
    to_m = models.FloatField()
    # For a lot that is not in the paving record. Earlier results do not count.
    laid_on = models.DateField("laid or relaid on", null=True, blank=True)
    # The latest.
    decision = models.ForeignKey("Decision", models.SET_NULL, null=True, related_name="+")

    # The fresh verdict as `lots.standing` last saw it, which holds while `stamp` is the project's.
    outcome = models.CharField(max_length=12, choices=Outcome, default=Outcome.NOT_ENOUGH)
    sentence = models.TextField(blank=True)
    # How the data has changed since the decision. Blank if it has not.
    flag = models.TextField(blank=True)
    stamp = models.CharField(max_length=64, blank=True)

    objects = LotQuerySet.as_manager()

    class Meta:
        ordering = ["site_id", "layer", "lane_id", "from_m"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_lot_a_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("lot", args=[self.project_id, self.pk])

    @property
    def standing(self) -> Outcome:
        """As decided, or else as the results stand."""
        return Outcome((self.decision or self).outcome)

    @property
    def reason(self) -> str:
        return (self.decision or self).sentence

    @property
    def chainage(self) -> str:
        return self.span_text(self.from_m, self.to_m)

    def span_text(self, from_m: float, to_m: float) -> str:
        stationing, unit = road_of(self.site).stationing, self.site.station_unit
        ends = (format_station(stationing.station_at(end_m), unit) for end_m in (from_m, to_m))
        return " to ".join(dict.fromkeys(end.removesuffix(".0") for end in ends))


class Decision(models.Model):
    """A verdict, frozen. Deciding again adds another."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="decisions")
    lot = models.ForeignKey(Lot, models.CASCADE, related_name="decisions")
    specification = models.ForeignKey(Specification, models.RESTRICT, related_name="decisions")
    outcome = models.CharField(max_length=12, choices=Outcome)
    sentence = models.TextField()
    # Each limit's figures, values, tests and measurement ids: see `lots.verdicts.frozen_verdict`.
    limits = models.JSONField()
    # Of the values that counted, and free of ids.
    fingerprint = models.CharField(max_length=64)
    remarks = models.TextField(blank=True, max_length=2000)
    decided_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    decided_at = models.DateTimeField(auto_now_add=True)

    objects = ProjectScoped.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.lot}: {self.get_outcome_display()}"

    def save(self, **options: Any) -> None:
        if not self._state.adding:
            raise TypeError("A decision is never changed. Decide the lot again.")
        super().save(**options)


class Draw(models.Model):
    """Random test locations. Every draw is kept, so that none can be quietly drawn again."""

    lot = models.ForeignKey(Lot, models.CASCADE, related_name="draws")
    seed = models.PositiveBigIntegerField()
    # Each has distance_m, offset_m and lane (its name), and point (a name) once it is a test point.
    locations = models.JSONField()
    drawn_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    drawn_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Seed {self.seed}"


class LotsVersion(models.Model):
    """Renewed by whatever may change a verdict, which outdates those that the lots hold."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    token = models.UUIDField(default=uuid.uuid4)

    def __str__(self) -> str:
        return str(self.token)

    @classmethod
    def renew(cls, project_id: int) -> bool:
        """False for a project that has never had a lot or a limit."""
        return bool(cls.objects.filter(project=project_id).update(token=uuid.uuid4()))
