"""A tray is the stones of one bottle or replicate at one time. Each is one test."""

import hashlib

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from roadqa.accounts.models import User
from roadqa.coating.procedures import (
    PROCEDURES,
    UNSTATED,
    Procedure,
    procedure_choices,
    time_label,
)
from roadqa.jobs.models import Job
from roadqa.projects.models import Project
from roadqa.results.models import Submission, Test

MOST_OPERATORS = 6
# A year, far past any procedure.
LONGEST_H = 8760
PERCENTAGE = [MinValueValidator(0), MaxValueValidator(100)]
# Trays that agree in all of these roll up into one result.
SERIES_FIELDS = ("sample", "aggregate", "source", "binder", "additive", "additive_pct", "procedure")
RECORD_FIELDS = (*SERIES_FIELDS, "conditioning_h", "bottle")


def name_key(*names: object) -> str:
    """The same however the names are spaced or capitalised."""
    plain = ["".join(str(name).casefold().split()) for name in names]
    return hashlib.sha256(repr(plain).encode()).hexdigest()[:16]


class Tray(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="trays")
    test = models.OneToOneField(Test, models.CASCADE, primary_key=True, related_name="tray")
    # It was recorded before it had a photo, so no file describes it.
    was_typed = models.BooleanField(default=False)

    sample = models.CharField("sample reference", max_length=100, blank=True)
    aggregate = models.CharField(max_length=100, blank=True)
    source = models.CharField(max_length=100, blank=True)
    binder = models.CharField(max_length=100, blank=True)
    additive = models.CharField(max_length=100, blank=True)
    additive_pct = models.FloatField(
        "dose (% of binder)", null=True, blank=True, validators=PERCENTAGE
    )
    procedure = models.CharField(max_length=30, blank=True, choices=procedure_choices)
    conditioning_h = models.FloatField(
        "conditioning time (h)",
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(LONGEST_H)],
    )
    bottle = models.CharField("bottle or replicate", max_length=30, blank=True)
    # Of SERIES_FIELDS. Blank until the aggregate is known.
    series = models.CharField(max_length=16, blank=True, db_index=True)

    # No figure is published before this many estimates are in. It is 0 from then on.
    held_for = models.PositiveSmallIntegerField(default=0)
    # When an automatic figure was first published. No later estimate is blind.
    shown_at = models.DateTimeField(null=True)

    # The latest of each.
    automatic = models.ForeignKey("Reading", models.SET_NULL, null=True, related_name="+")
    confirmed = models.ForeignKey("Reading", models.SET_NULL, null=True, related_name="+")
    # The artefact that holds its brush strokes as labels. Blank where there are none.
    strokes = models.CharField(max_length=64, blank=True)
    # The last retrained preview: its `classes` artefact, and the one that it was made `over`.
    preview = models.JSONField(null=True)
    preview_job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return str(self.test)

    @property
    def is_held(self) -> bool:
        return self.held_for > 0

    @property
    def followed(self) -> Procedure:
        return PROCEDURES.get(self.procedure, UNSTATED)

    @property
    def time(self) -> str:
        return time_label(self.conditioning_h)

    @property
    def materials(self) -> str:
        dose = f"{self.additive_pct:g} % " if self.additive_pct else ""
        parts = (
            f"{self.aggregate} ({self.source})" if self.source else self.aggregate,
            self.binder,
            f"{dose}{self.additive}" if self.additive else "",
        )
        named = " + ".join(filter(None, parts))
        return f"{self.sample}: {named}" if self.sample and named else named or self.sample

    @property
    def aggregate_key(self) -> str:
        return name_key(self.aggregate, self.source) if self.aggregate else ""

    @property
    def specimen(self) -> str:
        """One bottle's stones are the same at every time. Unique across projects."""
        if self.series and self.bottle:
            return f"bottle-{self.project_id}-{self.series}-{name_key(self.bottle)}"
        return f"tray-{self.pk}"

    def series_key(self) -> str:
        values = [getattr(self, name) or "" for name in SERIES_FIELDS]
        texts = [it if isinstance(it, str) else f"{it:g}" for it in values]
        return name_key(*texts) if self.aggregate else ""

    @property
    def standing_estimates(self) -> list["Estimate"]:
        return [each for each in self.estimates.all() if each.withdrawn_at is None]


def trays_with_photos_of(submission: Submission) -> list[Tray]:
    """The newest that names its aggregate comes first."""
    uploads = submission.files.values("upload")
    trays = submission.project.trays.filter(test__submission__files__upload__in=uploads)
    return sorted(trays.distinct(), key=lambda tray: not tray.aggregate)


class Estimate(models.Model):
    """An operator's own judgement. It is never edited: a wrong one is withdrawn."""

    tray = models.ForeignKey(Tray, models.CASCADE, related_name="estimates")
    operator = models.CharField(max_length=100)
    coverage_pct = models.FloatField("coverage (%)", null=True, blank=True, validators=PERCENTAGE)
    # On the scale of the procedure at the time.
    scale = models.CharField(max_length=30, blank=True)
    rating = models.CharField(max_length=30, blank=True)
    # No automatic figure of the tray had been published.
    is_blind = models.BooleanField()
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField(auto_now_add=True)
    withdrawn_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    withdrawn_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Estimate by {self.operator}"
