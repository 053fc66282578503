"""Devices, their streams, and the batches that have been acknowledged."""

from functools import cached_property

from django.db import models
from django.utils import timezone

from roadqa.accounts.models import User
from roadqa.jobs.models import Job
from roadqa.projects.models import Project, ProjectScoped
from roadqa.uploads.streams.protocol import Opening


class Device(models.Model):
    """A token that can send streams to one project in its maker's name, and do nothing else."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="devices")
    name = models.CharField(max_length=100)
    rig = models.ForeignKey("results.Rig", models.SET_NULL, null=True, related_name="+")
    secret_digest = models.CharField(max_length=64, unique=True)
    made_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    made_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name


class Stream(models.Model):
    class State(models.TextChoices):
        OPEN = "open"
        CLOSING = "closing"
        CLOSED = "closed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="streams")
    # The device or person, with the key that they chose, so that opening twice opens once.
    sender_key = models.CharField(max_length=120)
    sent_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    device = models.ForeignKey(Device, models.CASCADE, null=True, related_name="streams")
    rig = models.ForeignKey("results.Rig", models.SET_NULL, null=True, related_name="+")
    name = models.CharField(max_length=200)
    opening_json = models.JSONField()
    state = models.CharField(max_length=10, choices=State, default=State.OPEN, db_index=True)
    opened_at = models.DateTimeField(default=timezone.now)
    heard_at = models.DateTimeField(default=timezone.now)
    was_abandoned = models.BooleanField(default=False)
    batch_count = models.PositiveIntegerField(default=0)
    # One past the highest number stored.
    next_number = models.PositiveIntegerField(default=0)
    size = models.BigIntegerField(default=0, help_text="In bytes.")
    # What it had used of its allowance when it was last heard.
    spent = models.FloatField(default=0)
    # While it is open, the one job that reads it, again and again. Then the one that closes it.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    cursor = models.JSONField(default=dict)
    # Provisional, and so kept apart from all that is counted or exported.
    live = models.JSONField(default=dict)
    submission = models.ForeignKey(
        "results.Submission", models.SET_NULL, null=True, related_name="+"
    )
    is_duplicate = models.BooleanField(default=False)

    objects = ProjectScoped.as_manager()

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["project", "sender_key"], name="one_stream_a_key")
        ]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def opening(self) -> Opening:
        return Opening.model_validate(self.opening_json)

    @property
    def missing_count(self) -> int:
        return self.next_number - self.batch_count


class Batch(models.Model):
    """Once its stream is a file, only the digest stays, to answer a device that sends it again."""

    stream = models.ForeignKey(Stream, models.CASCADE, related_name="batches", db_index=False)
    number = models.PositiveIntegerField()
    digest = models.CharField(max_length=64)
    # Of rows, or of frames of sound.
    count = models.PositiveIntegerField()
    frame = models.BigIntegerField(null=True)
    file = models.PositiveSmallIntegerField(null=True)
    fixes = models.JSONField(default=list)
    # Lines of CSV, or samples.
    content = models.BinaryField()
    part = models.BinaryField()

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["stream", "number"], name="one_batch_a_number")
        ]

    def __str__(self) -> str:
        return f"Batch {self.number}"
