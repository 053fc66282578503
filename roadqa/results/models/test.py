"""A test is what a person edits. Its analyses and its history only ever grow."""

from typing import Any, Self

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from roadqa.accounts.models import Organisation, User
from roadqa.projects.models import Direction, Mix, Placed, Project, ProjectScoped, TestPoint
from roadqa.results.models.submission import Submission
from roadqa.training.models import Validation

# A contractor's test of any other purpose speaks for the agency, which must first approve it.
CONTRACTORS_OWN = ("control", "trial")
CLAIMED = models.Q(by_contractor=True) & ~models.Q(purpose__in=CONTRACTORS_OWN)
TO_APPROVE = models.Q(project__needs_approval=True) | CLAIMED


class TestQuerySet(ProjectScoped["Test"]):
    def current(self) -> Self:
        return self.filter(analysis__state=Analysis.State.CURRENT)

    def counting(self) -> Self:
        """Those that a verdict may use. One that was sent back never counts."""
        unasked = models.Q(review_state=Test.ReviewState.SUBMITTED) & ~TO_APPROVE
        return self.current().filter(unasked | models.Q(review_state=Test.ReviewState.APPROVED))

    def needing_approval(self) -> Self:
        return self.filter(TO_APPROVE)

    def awaiting_review(self) -> Self:
        return self.current().needing_approval().filter(review_state=Test.ReviewState.SUBMITTED)

    def by_others_than(self, user: User) -> Self:
        """Those that this person did not record, rerun, correct, edit or move."""
        analysed = Analysis.objects.filter(test=models.OuterRef("pk"), created_by=user)
        changed = Change.objects.filter(test=models.OuterRef("pk"), made_by=user)
        edited = changed.filter(action__in=[Change.Action.EDITED, Change.Action.MOVED])
        return self.exclude(created_by=user).filter(
            ~models.Exists(analysed), ~models.Exists(edited)
        )


class Test(Placed):
    class Shape(models.TextChoices):
        POINT = "point"
        # Its place is its start, and its measurements know their odometer distance.
        RUN = "run"
        # Its measurements each came with their own chainage.
        SECTIONS = "sections"

    class Purpose(models.TextChoices):
        CONTROL = "control", "Contractor control"
        ACCEPTANCE = "acceptance"
        REFEREE = "referee"
        TRIAL = "trial"

    class ReviewState(models.TextChoices):
        SUBMITTED = "submitted"
        APPROVED = "approved"
        RETURNED = "returned", "Sent back"

    project = models.ForeignKey(Project, models.CASCADE, related_name="tests")
    # Null for a test that was typed in.
    submission = models.ForeignKey(Submission, models.CASCADE, null=True, related_name="tests")
    # Which part of the submission, such as a row, so that a rerun finds the same test.
    key = models.TextField(blank=True)
    method = models.CharField(max_length=30)
    shape = models.CharField(max_length=10, choices=Shape)
    name = models.CharField(max_length=255)
    tested_on = models.DateField("test date", null=True, blank=True)
    organisation = models.ForeignKey(Organisation, models.PROTECT, null=True, related_name="+")
    # Settled as it is recorded, since people change firms.
    by_contractor = models.BooleanField(default=False, editable=False)
    operator = models.CharField(max_length=255, blank=True)
    instrument = models.CharField(max_length=255, blank=True)
    purpose = models.CharField(max_length=20, choices=Purpose, blank=True)
    layer = models.CharField(max_length=255, blank=True)
    mix = models.ForeignKey(Mix, models.RESTRICT, null=True, blank=True, related_name="+")
    laid_on = models.DateField("surface laid on", null=True, blank=True)
    # Those of the three above that came from the as-built layers, with their values as text.
    inherited = models.JSONField(default=dict, blank=True)
    remarks = models.TextField(blank=True, max_length=2000)
    test_point = models.ForeignKey(
        TestPoint, models.RESTRICT, null=True, blank=True, related_name="tests"
    )
    direction = models.CharField(max_length=10, choices=Direction, blank=True)
    # A run's {"run_m", "station_m", "distance_m"}; the last settles a station that occurs twice.
    markers = models.JSONField(default=list, blank=True)
    # The latest analysis, whatever its state.
    analysis = models.ForeignKey("Analysis", models.SET_NULL, null=True, related_name="+")
    review_state = models.CharField(
        max_length=10, choices=ReviewState, default=ReviewState.SUBMITTED, editable=False
    )
    retest_of = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="retests"
    )
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = TestQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_current(self) -> bool:
        return self.analysis is not None and self.analysis.state == Analysis.State.CURRENT

    @property
    def is_claimed(self) -> bool:
        """It needs approval even where its project asks for none."""
        return self.by_contractor and self.purpose not in CONTRACTORS_OWN

    def stated(self, name: str) -> Any:
        """A field's value, or None if it only came from the as-built layers."""
        column = "mix_id" if name == "mix" else name
        is_inherited = self.inherited.get(column) == str(getattr(self, column))
        return None if is_inherited else getattr(self, name)

    @property
    def surface_age_days(self) -> int | None:
        laid_on = self.laid_on or (self.mix.laid_on if self.mix else None)
        return (self.tested_on - laid_on).days if self.tested_on and laid_on else None


class Analysis(models.Model):
    """Nothing but `state` changes once it is written."""

    class State(models.TextChoices):
        CURRENT = "current"
        SUPERSEDED = "superseded"
        RETRACTED = "retracted"

    test = models.ForeignKey(Test, models.CASCADE, related_name="analyses")
    state = models.CharField(max_length=12, choices=State, default=State.CURRENT)
    method = models.CharField(max_length=30)
    method_version = models.CharField(max_length=20)
    input_hashes = models.JSONField(default=list)
    model_hash = models.CharField(max_length=64, blank=True)
    # The model's standing validation at the time.
    validation = models.ForeignKey(Validation, models.RESTRICT, null=True, related_name="+")
    settings = models.JSONField(default=dict)
    # The settings that were read from the file or inferred, not given.
    inferred = models.JSONField(default=dict)
    values = models.JSONField(default=dict)
    bases = models.JSONField(default=dict)
    notes = models.JSONField(default=dict)
    warnings = models.JSONField(default=list)
    # Readings as they were written down, such as diameters and swings.
    raw = models.JSONField(default=dict)
    # File name to hash.
    artefacts = models.JSONField(default=dict)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.method} {self.method_version} of {self.test}"


class Change(models.Model):
    """One line of a test's history."""

    class Action(models.TextChoices):
        EDITED = "edited"
        MOVED = "moved"
        # Its site was deleted. Unlike a move, this is nobody's choice of a place for it.
        UNPLACED = "unplaced", "Taken off its site"
        RETRACTED = "retracted"
        REINSTATED = "reinstated"

    test = models.ForeignKey(Test, models.CASCADE, related_name="history")
    action = models.CharField(max_length=12, choices=Action)
    # Field name to [before, after].
    fields = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    reason = models.TextField(blank=True)
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.test} {self.action}"
