"""Files on their way to becoming results."""

from typing import TYPE_CHECKING

from django.db import models

from roadqa.accounts.models import User
from roadqa.jobs.models import Job
from roadqa.projects.models import Project, ProjectScoped
from roadqa.results.models.rig import Rig
from roadqa.uploads.models import Upload
from workers.contract import InputFile

if TYPE_CHECKING:
    from roadqa.results.models.test import Test


class Submission(models.Model):
    """Uploads that are analysed together. Its state is that of its latest job."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="submissions")
    name = models.CharField(max_length=255)
    # Of the uploads' hashes, so that the same files twice are one submission.
    fingerprint = models.CharField(max_length=64)
    # Blank until it is chosen or recognised.
    method = models.CharField(max_length=30, blank=True)
    settings = models.JSONField(default=dict)
    # Its settings lie between the project's and the submission's own.
    rig = models.ForeignKey(Rig, models.SET_NULL, null=True, related_name="submissions")
    # What the sender said of the tests: see `Details`.
    details = models.JSONField(default=dict)
    # For programs, which cannot be asked to confirm a proposed column mapping.
    accept_proposals = models.BooleanField(default=False)
    inspection = models.JSONField(null=True)
    # The values, warnings and artefacts of the last analysis that succeeded.
    result = models.JSONField(null=True)
    job = models.ForeignKey(Job, models.RESTRICT, null=True, related_name="submissions")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ProjectScoped.as_manager()

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["project", "fingerprint"], name="same_files_once")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def facts(self) -> dict:
        return self.inspection["facts"] if self.inspection else {}

    @property
    def problem(self) -> dict:
        """Why its latest job was refused, or what it asks."""
        return (self.job and self.job.problem) or {}

    def current_tests(self) -> "models.QuerySet[Test]":
        return self.tests.filter(analysis__state="current")

    def input_files(self) -> list[InputFile]:
        files = self.files.select_related("upload")
        return [InputFile(file.upload.local_path, file.name) for file in files]


class SubmissionFile(models.Model):
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="files")
    upload = models.ForeignKey(Upload, models.RESTRICT, related_name="+")
    # An upload keeps its first name, but two Shapefiles may share one .prj under two names.
    name = models.CharField(max_length=255)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name
