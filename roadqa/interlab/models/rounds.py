"""A proficiency round: what is to be tested, who takes part, and what they sent."""

from datetime import datetime
from zoneinfo import ZoneInfo

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from roadqa.accounts.models import Organisation, User
from roadqa.jobs.models import Job

MOST_REPLICATES = 10
LARGEST = 1e12
SMALLEST = 1e-12


def _between(least: float, most: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(least), MaxValueValidator(most)]


class Round(models.Model):
    """Its state only moves forward: whoever has seen the results cannot reopen it."""

    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        CLOSED = "closed"

    class Standard(models.TextChoices):
        ISO = "iso5725", "ISO 5725-2"
        ASTM = "e691", "ASTM E691"

    consortium = models.ForeignKey("Consortium", models.CASCADE, related_name="rounds")
    name = models.CharField(max_length=120)
    instructions = models.TextField(blank=True, max_length=5000)
    replicates = models.PositiveSmallIntegerField(
        default=2, validators=_between(1, MOST_REPLICATES)
    )
    deadline = models.DateTimeField()
    time_zone = models.CharField(max_length=64, default="UTC")
    standard = models.CharField(max_length=10, choices=Standard, default=Standard.ISO)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    closed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_draft(self) -> bool:
        return self.state == self.State.DRAFT

    @property
    def is_open(self) -> bool:
        return self.state == self.State.OPEN

    @property
    def is_closed(self) -> bool:
        return self.state == self.State.CLOSED

    @property
    def is_overdue(self) -> bool:
        return timezone.now() > self.deadline

    @property
    def due(self) -> str:
        return f"{self.local(self.deadline)} ({self.time_zone})"

    def local(self, instant: datetime) -> str:
        there = instant.astimezone(ZoneInfo(self.time_zone))
        return f"{there.day} {there:%b %Y, %H:%M}"


class RoundItem(models.Model):
    """One quantity of one sample, by one procedure at one time: a level, never pooled."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="items")
    sample = models.CharField(max_length=80)
    # Blank for a quantity that RoadQA does not measure.
    quantity = models.CharField(max_length=50, blank=True)
    label = models.CharField(max_length=60, blank=True)
    unit = models.CharField(max_length=20, blank=True)
    decimals = models.PositiveSmallIntegerField(default=2, validators=_between(0, 6))
    is_grade = models.BooleanField(default=False)
    procedure = models.CharField(max_length=120, blank=True)
    reading_h = models.FloatField(null=True, blank=True, validators=_between(0, 10_000))
    photos_only = models.BooleanField(default=False)
    # For a photo that all grade, the item that it shows.
    photo_of = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="+")

    # These four are the coordinator's alone until the round closes.
    assigned = models.FloatField(null=True, blank=True, validators=_between(-LARGEST, LARGEST))
    assigned_uncertainty = models.FloatField(null=True, blank=True, validators=_between(0, LARGEST))
    sd = models.FloatField(null=True, blank=True, validators=_between(SMALLEST, LARGEST))
    homogeneity = models.JSONField(default=list, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.sample}: {self.measured}"

    @property
    def conditions(self) -> str:
        time = "" if self.reading_h is None else f"{self.reading_h:g} h"
        return ", ".join(filter(None, (self.procedure, time)))

    @property
    def measured(self) -> str:
        quantity = f"{self.label} ({self.unit})" if self.unit else self.label
        return ", ".join(filter(None, (quantity, self.conditions)))

    @property
    def is_photo(self) -> bool:
        return self.photo_of_id is not None

    @property
    def kind(self) -> tuple[object, ...]:
        """Only items of one kind are ever set beside each other."""
        return self.measured.casefold(), self.is_photo

    @property
    def reference(self) -> str:
        """Names its row in a sheet, so that another round's sheet cannot be taken for it."""
        return f"R{self.round_id}-{self.pk}"

    @property
    def replicates(self) -> int:
        return 1 if self.is_photo else self.round.replicates


class Participant(models.Model):
    """A member's organisation, or a guest, which has a name and a link in place of an account."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="participants")
    organisation = models.ForeignKey(Organisation, models.SET_NULL, null=True, related_name="+")
    guest_name = models.CharField(max_length=120, blank=True)
    # The same for a guest in each round. With the same secret, that gives it a history.
    guest_key = models.TextField(blank=True)
    link_digest = models.CharField(max_length=64, blank=True, db_index=True)
    # Of the secret that a guest sent its results with.
    secret_digest = models.CharField(max_length=64, blank=True)
    # Drawn when the round closes.
    code = models.CharField(max_length=8, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["round", "organisation"], name="once_in_a_round")
        ]

    def __str__(self) -> str:
        return self.organisation.name if self.organisation else self.guest_name


class RoundResult(models.Model):
    """A laboratory's replicates of one item. One that is replaced or withdrawn is kept."""

    class Source(models.TextChoices):
        TYPED = "typed", "Typed"
        TESTS = "tests", "RoadQA tests"
        LINK = "link", "Typed through the link"
        SHEET = "sheet", "Imported from a sheet"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="results")
    item = models.ForeignKey(RoundItem, models.CASCADE, related_name="results")
    values = models.JSONField()
    # Expanded, with a coverage factor of 2.
    uncertainty = models.FloatField(null=True)
    basis = models.CharField(max_length=12, default="measured")
    source = models.CharField(max_length=10, choices=Source)
    test_ids = models.JSONField(default=list)
    is_current = models.BooleanField(default=True)
    sent_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    sent_at = models.DateTimeField(auto_now_add=True)
    # The coordinator's reason for leaving it out. The round's record keeps each change.
    excluded_because = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Result for {self.item}"


class RoundFile(models.Model):
    """A photo or a returned sheet. Only a job reads it, and only a cleaned photo is served."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="files")
    name = models.CharField(max_length=255)
    content = models.BinaryField()
    # A photo's: first the item that it shows, and once cleaned its own.
    item = models.ForeignKey(RoundItem, models.CASCADE, null=True, related_name="files")
    # A sheet's.
    participant = models.ForeignKey(Participant, models.CASCADE, null=True, related_name="+")
    is_done = models.BooleanField(default=False)
    # Kept off the job, since they may quote a cell. Only the sender is shown them.
    problem = models.TextField(blank=True)
    note = models.TextField(blank=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    sent_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_waiting(self) -> bool:
        return not (self.is_done or self.problem) and self.job is not None and self.job.is_active

    @property
    def fault(self) -> str:
        if self.is_done or self.is_waiting:
            return ""
        return self.problem or f"{self.name} could not be read. Send it again."


class RoundAct(models.Model):
    """One line of a round's record. It never holds a value, nor a code beside a name."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="acts")
    text = models.TextField()
    # It names a laboratory, so it stays out of the report.
    is_named = models.BooleanField(default=False)
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text

    @property
    def when(self) -> str:
        return self.round.local(self.made_at)
