from functools import cached_property

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from roadqa.accounts.models import Organisation, User
from roadqa.drives.segments import Segment
from roadqa.results.models import Submission

FRICTION_LIMITS = [MinValueValidator(0.0), MaxValueValidator(1.5)]


class SurfaceClass(models.Model):
    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="surface_classes")
    name = models.CharField(max_length=100)
    # A model goes on giving the name that it learnt.
    former_names = models.JSONField(default=list, blank=True)
    colour = models.CharField(max_length=7, validators=[RegexValidator(r"^#[0-9a-fA-F]{6}\Z")])
    friction_low = models.FloatField(
        "typical friction, from", null=True, blank=True, validators=FRICTION_LIMITS
    )
    friction_high = models.FloatField(
        "typical friction, to", null=True, blank=True, validators=FRICTION_LIMITS
    )

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["organisation", "name"], name="one_surface_a_name")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def friction(self) -> str:
        ends = (self.friction_low, self.friction_high)
        return " to ".join(dict.fromkeys(f"{end:.2f}" for end in ends if end is not None))


class Drive(models.Model):
    """A recording's latest analysis as a whole. Each of its legs on a site is a test."""

    submission = models.OneToOneField(Submission, models.CASCADE, related_name="drive")
    recording_sha256 = models.CharField(max_length=64)
    duration_s = models.FloatField()
    driven_on = models.DateField(null=True)
    # The key of its corrected level, which tells whether it is calibrated.
    quantity = models.CharField(max_length=50)
    has_track = models.BooleanField()
    # Blank where no model was used.
    surface_basis = models.CharField(max_length=12, blank=True)
    # The sites that it could have been placed on.
    site_ids = models.JSONField(default=list)
    segment_rows = models.JSONField(default=list)
    sections = models.JSONField(default=list)
    # What training needs of the segments, which are too many to load for every drive.
    spoilt_s = models.JSONField(default=list)
    legs_s = models.JSONField(default=dict)
    speeds = models.JSONField(default=list)

    def __str__(self) -> str:
        return str(self.submission)

    @cached_property
    def segments(self) -> list[Segment]:
        return [Segment(**row) for row in self.segment_rows]


class Label(models.Model):
    """In the recording's own time, which no rerun and no offset changes. None overlap."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="surface_labels")
    surface = models.ForeignKey(SurfaceClass, models.RESTRICT, related_name="labels")
    start_s = models.FloatField()
    end_s = models.FloatField()
    is_from_mix = models.BooleanField(default=False)
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["start_s"]

    def __str__(self) -> str:
        return f"{self.start_s:.1f} to {self.end_s:.1f} s"
