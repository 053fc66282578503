"""The job row is the truth about a piece of work. A broker message only wakes a worker.

Leases and pauses go by the database's clock, so that machines need not agree on the time.
"""

from datetime import timedelta

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models.functions import Now
from django.utils import timezone

from roadqa.accounts.models import User
from roadqa.projects.models import Project, ProjectScoped
from roadqa.web.outages import trouble_with

MAX_ATTEMPTS = 3
LEASE = timedelta(seconds=15)
WORKER_LEASE = timedelta(seconds=30)


class Job(models.Model):
    class Queue(models.TextChoices):
        QUICK = "quick"
        BATCH = "batch"
        TRAINING = "training"
        # For streams. Its jobs run several times a second, and no page hears of them.
        LIVE = "live"

    class State(models.TextChoices):
        QUEUED = "queued", "Waiting"
        RUNNING = "running", "Running"
        SUCCEEDED = "succeeded", "Done"
        FAILED = "failed", "Failed"
        CANCELLED = "cancelled", "Cancelled"
        NEEDS_ANSWER = "needs_answer", "Needs an answer"

    ACTIVE_STATES = (State.QUEUED, State.RUNNING)
    RETRIABLE_STATES = (State.FAILED, State.CANCELLED, State.NEEDS_ANSWER)

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=50)
    queue = models.CharField(max_length=20, choices=Queue, default=Queue.QUICK)
    label = models.TextField()
    payload = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    state = models.CharField(max_length=20, choices=State, default=State.QUEUED, db_index=True)
    progress = models.FloatField(default=0.0)
    problem = models.JSONField(null=True, blank=True)
    # Only ever rises, also across retries, so that it fences off the writes of earlier attempts.
    attempt = models.PositiveIntegerField(default=0)
    attempts_left = models.PositiveSmallIntegerField(default=MAX_ATTEMPTS)
    # How often a service was away. After each time the job pauses for longer.
    outages = models.PositiveSmallIntegerField(default=0, db_default=0)
    # What was away or full the last time.
    waits_for = models.CharField(max_length=40, blank=True, default="", db_default="")
    not_before = models.DateTimeField(null=True, blank=True)
    # The process that is busy with it. After a cancel, that lasts until the process notices.
    worker = models.CharField(max_length=100, blank=True, db_index=True)
    lease_until = models.DateTimeField(null=True, blank=True)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    # When it last began to wait.
    sent_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    objects = ProjectScoped.as_manager()

    class Meta:
        ordering = ["-pk"]
        indexes = [
            models.Index(
                fields=["queue", "project", "id"],
                condition=models.Q(state="queued"),
                name="waiting_jobs",
            )
        ]

    def __str__(self) -> str:
        return self.label

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE_STATES

    @property
    def delay(self) -> str:
        """Why it waits, if that is not just for its turn."""
        if not (self.state == self.State.QUEUED and self.outages and self.waits_for):
            return ""
        return f"{trouble_with(self.waits_for)}. This goes on by itself once that is put right."

    @property
    def can_retry(self) -> bool:
        return self.state in self.RETRIABLE_STATES


class Turn(models.Model):
    """When an organisation last had a job started on a queue. The lowest number goes next."""

    queue = models.CharField(max_length=20, choices=Job.Queue)
    # No foreign key, so that starting a job never waits for a lock on the organisation.
    organisation_id = models.BigIntegerField()
    number = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["queue", "organisation_id"], name="one_turn_each")
        ]

    def __str__(self) -> str:
        return f"{self.queue}: {self.number}"


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(lease_until__gt=Now())


class Worker(models.Model):
    """A process that is ready for jobs."""

    name = models.CharField(max_length=100, primary_key=True)
    queue = models.CharField(max_length=20, choices=Job.Queue)
    # What a worker on the training queue trains on: "CPU", or the name of a GPU.
    device = models.CharField(max_length=100, blank=True, db_default="")
    lease_until = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    @property
    def host(self) -> str:
        return self.name.partition("/")[0]


class Agreement(models.Model):
    """Something that every machine of an installation must have, or know, alike."""

    name = models.CharField(max_length=50, primary_key=True)
    value = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.name


class Event(models.Model):
    """Something that open pages should hear of. Ids rise in the order of commits."""

    # No foreign key, so that the removal of a project can be an event too.
    project_id = models.BigIntegerField()
    topic = models.CharField(max_length=50)
    data = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        indexes = [models.Index(fields=["project_id", "id"], name="events_of_a_project")]

    def __str__(self) -> str:
        return f"{self.pk}: {self.topic}"
