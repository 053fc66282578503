"""Photos that arrive together, and the submission that each is part of."""

from django.db import models

from roadqa.accounts.models import User
from roadqa.jobs.models import Job
from roadqa.projects.models import Project
from roadqa.results.models import Submission
from roadqa.uploads.models import MAX_NAME_LENGTH, Upload


class Photo(models.Model):
    """One for each upload, however often it is dropped."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="photos")
    upload = models.OneToOneField(Upload, models.CASCADE, related_name="+")
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    folder = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    # A `PhotoSummary`, once a worker has looked at it.
    summary = models.JSONField(null=True)
    # The camera's own clock, stored as if it were UTC. It only finds neighbours in time.
    clock = models.DateTimeField(null=True)
    # Why it cannot be read.
    problem = models.JSONField(null=True)
    submission = models.ForeignKey(Submission, models.SET_NULL, null=True, related_name="photos")
    # Blank for pavement. Otherwise the method that knew it for its own, such as a tray's.
    method = models.CharField(max_length=30, blank=True)
    # A person put it where it is, in a set or in none, so sorting leaves it there.
    is_pinned = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["clock", "folder", "name", "pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_left_out(self) -> bool:
        return self.is_pinned and self.submission_id is None


class PhotoDrop(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="photo_drops")
    photos = models.ManyToManyField(Photo, related_name="drops")
    # How many of them the project already had.
    known_count = models.PositiveIntegerField(default=0)
    # The method that its sender says all of them are for. Blank, each is recognised.
    method = models.CharField(max_length=30, blank=True)
    # These two go to each of its submissions.
    settings = models.JSONField(default=dict)
    details = models.JSONField(default=dict)
    job = models.ForeignKey(Job, models.RESTRICT, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Photo batch {self.pk}"

    @property
    def state(self) -> str:
        """Of its sorting. One that came in a handover archive left its job behind."""
        return self.job.state if self.job else Job.State.SUCCEEDED

    def submissions(self) -> "models.QuerySet[Submission]":
        return self.project.submissions.filter(pk__in=self.photos.values("submission"))
