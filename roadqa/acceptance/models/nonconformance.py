"""What is done about a failed lot. Its comments and its course are in the project's history."""

from typing import Any

from django.db import models
from django.urls import reverse

from roadqa.acceptance.models.lot import Lot
from roadqa.accounts.models import User
from roadqa.jobs.models import Job
from roadqa.projects.models import Project, ProjectScoped
from roadqa.uploads.models import Upload


class Disposition(models.TextChoices):
    RETESTED = "retested", "Passed on retest"
    ACCEPTED = "accepted", "Accepted as it is"
    REDUCED = "reduced", "Accepted at a reduced payment"
    REPAIRED = "repaired", "Repaired"
    REPLACED = "replaced", "Removed and replaced"


class NonConformance(models.Model):
    class Step(models.TextChoices):
        """The kinds of its entries in the history."""

        OPENED = "non-conformance opened"
        FAILED_AGAIN = "failed again"
        ASSIGNED = "owner named"
        COMMENT = "comment"
        PHOTO = "photo added"
        RETEST = "retest linked"
        CLOSED = "disposition"
        REOPENED = "non-conformance reopened"

    project = models.ForeignKey(Project, models.CASCADE, related_name="nonconformances")
    lot = models.ForeignKey(Lot, models.RESTRICT, related_name="nonconformances")
    number = models.PositiveIntegerField()
    # The verdict's sentence when it was opened.
    finding = models.TextField()
    owner = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    # Blank while it is open.
    disposition = models.CharField(max_length=12, choices=Disposition, blank=True)
    reasons = models.TextField(blank=True)
    opened_at = models.DateTimeField(auto_now_add=True)
    closed_at = models.DateTimeField(null=True)

    objects = ProjectScoped.as_manager()

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="one_nonconformance_each")
        ]

    def __str__(self) -> str:
        return f"NC-{self.number}"

    def get_absolute_url(self) -> str:
        return reverse("nonconformance", args=[self.project_id, self.pk])

    @property
    def is_open(self) -> bool:
        return not self.disposition

    def course(self) -> Any:
        """Its entries in the history, the earliest first."""
        return self.project.acts.filter(about=str(self), kind__in=self.Step).order_by("number")


class NonConformancePhoto(models.Model):
    nonconformance = models.ForeignKey(NonConformance, models.CASCADE, related_name="photos")
    upload = models.ForeignKey(Upload, models.RESTRICT, related_name="+")
    # The hash of the copy that pages show. Blank until the job has made it.
    picture = models.CharField(max_length=64, blank=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.upload.name
