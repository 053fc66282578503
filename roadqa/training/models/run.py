"""Frozen data sets, and the jobs that read them. A run's state is that of its job."""

from functools import cached_property

from django.db import models
from django.utils.text import get_text_list

from roadqa.accounts.models import Organisation, User
from roadqa.jobs.models import Job
from roadqa.storage.files import Stored
from roadqa.training.models.version import ModelVersion, organisation_folder
from workers.learning.dataset import Manifest


class DataSet(models.Model):
    """Never changes. It points at originals and artefacts, which never change either."""

    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="+")
    method = models.CharField(max_length=30)
    name = models.CharField(max_length=200)
    count = models.PositiveIntegerField()
    manifest_json = models.JSONField()
    # An example's name to its {"project", "test", "label"}, which the manifest leaves out.
    members = models.JSONField()
    # A path in the manifest to the stored file's, within the store.
    paths = models.JSONField()
    project_ids = models.JSONField()
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def manifest(self) -> Manifest:
        return Manifest.model_validate(self.manifest_json)


class Run(models.Model):
    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="+")
    method = models.CharField(max_length=30)
    data_set = models.ForeignKey(DataSet, models.CASCADE, related_name="runs")
    settings = models.JSONField(default=dict)
    # Null leaves it to the settings: the starter, or nothing.
    start = models.ForeignKey(ModelVersion, models.RESTRICT, null=True, related_name="+")
    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    # The epochs whose checkpoint is safe.
    curve = models.JSONField(default=list)
    version = models.OneToOneField(ModelVersion, models.SET_NULL, null=True, related_name="run")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Run {self.pk}"

    @property
    def folder(self) -> Stored:
        return organisation_folder(self.organisation_id) / "runs" / str(self.pk)


class Comparison(models.Model):
    """Versions scored on the same examples, which none of them learnt from."""

    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="+")
    method = models.CharField(max_length=30)
    data_set = models.ForeignKey(DataSet, models.CASCADE, related_name="+")
    numbers = models.JSONField()
    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    # An `Evaluation` for each of `numbers`, once the job is done.
    evaluations = models.JSONField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Versions {get_text_list(self.numbers, 'and')}"
