"""What laboratories have pooled. Others are shown it only through `roadqa.interlab.showing`."""

import uuid
from typing import Self

from django.db import models

from roadqa.accounts.models import User
from roadqa.interlab.models.consortium import Consortium, Member
from roadqa.jobs.models import Job
from roadqa.results.models import Test
from roadqa.storage.files import Stored


class Term(models.Model):
    """An entry of a shared list. Merging rewrites no record, so it can be undone."""

    class Kind(models.TextChoices):
        AGGREGATE = "aggregate", "Aggregate type"
        SOURCE = "source", "Source"
        BINDER = "binder", "Binder"
        ADDITIVE = "additive", "Additive"
        PROCEDURE = "procedure", "Procedure"

    consortium = models.ForeignKey(Consortium, models.CASCADE, related_name="terms")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=100)
    key = models.CharField(max_length=64)
    # Never an entry that is itself merged.
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    # A coordinator put it on the list. Any other shows only while a pooled record uses it.
    is_listed = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["consortium", "kind", "key"], name="one_term_a_key")
        ]

    def __str__(self) -> str:
        return self.name


class Contribution(models.Model):
    """Records that were previewed and shared together. Only its own laboratory knows of it."""

    class Origin(models.TextChoices):
        TESTS = "tests", "RoadQA tests"
        TABLE = "table", "Imported table"
        ARCHIVE = "archive", "Imported archive"

    class State(models.TextChoices):
        PREPARING = "preparing", "Being prepared"
        REFUSED = "refused", "Could not be read"
        PREVIEW = "preview", "Not shared yet"
        SHARED = "shared", "Shared"
        WITHDRAWN = "withdrawn", "Withdrawn"

    ONCE_SHARED = (State.SHARED, State.WITHDRAWN)

    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    member = models.ForeignKey(Member, models.CASCADE, related_name="contributions")
    origin = models.CharField(max_length=10, choices=Origin)
    state = models.CharField(max_length=10, choices=State, default=State.PREPARING)
    is_named = models.BooleanField(default=False)
    with_images = models.BooleanField(default=False)
    # New whenever some of its records are withdrawn.
    edition = models.UUIDField(default=uuid.uuid4)

    # The keys of the chosen results, or the file's name and how to read it.
    chosen = models.JSONField(default=list)
    file_name = models.CharField(max_length=255, blank=True)
    defaults = models.JSONField(default=dict)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # Kept here, since everyone in the job's project can read a job's own.
    problem = models.TextField(blank=True)
    notes = models.JSONField(default=list)
    # The first few, each with its `row` and `message`.
    faults = models.JSONField(default=list)
    fault_count = models.PositiveIntegerField(default=0)
    duplicate_count = models.PositiveIntegerField(default=0)
    record_count = models.PositiveIntegerField(default=0)

    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.file_name or self.get_origin_display()

    @property
    def folder(self) -> Stored:
        return self.member.consortium.folder / self.uid.hex


class RecordQuerySet(models.QuerySet["Record"]):
    def pooled(self, consortium: Consortium) -> Self:
        """The one rule for what other laboratories may see."""
        shared = Contribution.objects.filter(
            member__consortium=consortium, state=Contribution.State.SHARED
        )
        return self.filter(contribution__in=shared, withdrawn="")


def _term(null: bool = False) -> "models.ForeignKey[Term, Term]":
    """Entries go only with their consortium, and an index on each would slow every import."""
    return models.ForeignKey(
        Term, models.DO_NOTHING, null=null, related_name="+", db_index=False, db_constraint=False
    )


class Record(models.Model):
    """A stripped copy of one result. It never changes, but for being withdrawn."""

    class Withdrawn(models.TextChoices):
        BY_HAND = "by_hand", "Withdrawn"
        CHANGED = "changed", "Withdrawn, since the test was retracted or changed"

    contribution = models.ForeignKey(Contribution, models.CASCADE, related_name="records")
    # Random, and the only id that others see. An archive keeps it.
    uid = models.CharField(max_length=32, db_index=True)
    # By which its own laboratory's repeats are known. Private.
    key = models.CharField(max_length=40)
    withdrawn = models.CharField(max_length=10, choices=Withdrawn, blank=True)

    aggregate = _term()
    source = _term(null=True)
    binder = _term()
    additive = _term(null=True)
    additive_pct = models.FloatField(null=True)
    procedure = _term()
    conditioning_h = models.FloatField(null=True)
    scale = models.CharField(max_length=20)
    method = models.CharField(max_length=10)
    basis = models.CharField(max_length=10)
    model_version = models.CharField(max_length=100, blank=True)
    # A day would tell who was testing then.
    year = models.PositiveSmallIntegerField(null=True)
    coverage_pct = models.FloatField(null=True)
    # On the scale. Words are counted from 1, worst first.
    grade = models.FloatField(null=True)
    # From an archive: the laboratory as the archive shows it.
    credited_to = models.CharField(max_length=200, blank=True)
    has_images = models.BooleanField(default=False)
    has_labels = models.BooleanField(default=False)

    objects = RecordQuerySet.as_manager()

    def __str__(self) -> str:
        return self.uid


class Provenance(models.Model):
    """The test behind a record, as it stood when it was copied. Private to its laboratory."""

    record = models.OneToOneField(Record, models.CASCADE, primary_key=True)
    consortium = models.ForeignKey(Consortium, models.CASCADE, related_name="+")
    test = models.ForeignKey(Test, models.SET_NULL, null=True, related_name="+")
    # While these three and the year stay as they are, the result cannot have changed.
    analysis_number = models.BigIntegerField()
    series = models.CharField(max_length=16)
    conditioning_h = models.FloatField()
    # Of all that was copied.
    digest = models.CharField(max_length=64)
    # Of the original photos, by which a model knows what it has learnt from.
    sources = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Provenance of {self.record}"


class SharedModel(models.Model):
    """A coating model that learnt from the consortium's shared labels."""

    consortium = models.ForeignKey(Consortium, models.CASCADE, related_name="shared_models")
    number = models.PositiveIntegerField()
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    problem = models.TextField(blank=True)
    # Null until it is trained.
    card_json = models.JSONField(null=True)
    # The ids of the records that it learnt from. Private.
    learnt_from = models.JSONField(default=list)
    made_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["consortium", "number"], name="one_shared_model_each")
        ]

    def __str__(self) -> str:
        return f"Model {self.number}"

    @property
    def file(self) -> Stored:
        return self.consortium.folder / "models" / f"{self.number}.rqmodel"
