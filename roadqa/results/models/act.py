"""A project's history. Each entry carries the hash of the one before, so a change shows."""

import datetime as dt
import hashlib
import json
from typing import Any, NoReturn

from django.db import models

from roadqa.projects.models import Project, ProjectScoped
from roadqa.results.models.test import Test


class HistoryIsFixed(Exception):
    def __init__(self) -> None:
        super().__init__("The history is only ever added to.")


class ActQuerySet(ProjectScoped["Act"]):
    def update(self, **fields: Any) -> NoReturn:
        raise HistoryIsFixed

    def bulk_update(self, *args: Any, **options: Any) -> NoReturn:
        raise HistoryIsFixed

    def delete(self) -> NoReturn:
        raise HistoryIsFixed


class Act(models.Model):
    """It goes only when its whole project does."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="acts")
    number = models.PositiveIntegerField()
    made_at = models.DateTimeField()
    # As text, which outlasts the account. Blank where RoadQA itself acted.
    person = models.CharField(max_length=150, blank=True)
    email = models.CharField(max_length=254, blank=True)
    kind = models.CharField(max_length=30)
    # A name that stays the same in another installation, such as "NC-3".
    about = models.CharField(max_length=255, blank=True)
    summary = models.TextField()
    # Only a way to the test's page: ids change in a handover, so it is not hashed.
    test = models.ForeignKey(Test, models.SET_NULL, null=True, related_name="acts")
    previous_digest = models.CharField(max_length=64, blank=True)
    digest = models.CharField(max_length=64)

    objects = ActQuerySet.as_manager()

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_act_each")]
        indexes = [models.Index(fields=["project", "about"], name="acts_about")]

    def __str__(self) -> str:
        return self.summary

    def save(self, **options: Any) -> None:
        if not self._state.adding:
            raise HistoryIsFixed
        options["force_insert"] = True
        super().save(**options)

    def delete(self, *args: Any, **options: Any) -> NoReturn:
        raise HistoryIsFixed

    def true_digest(self) -> str:
        instant = self.made_at.astimezone(dt.UTC).isoformat()
        texts = [self.person, self.email, self.kind, self.about, self.summary]
        content = json.dumps([self.previous_digest, self.number, instant, *texts])
        return hashlib.sha256(content.encode()).hexdigest()


class HistoryEnd(models.Model):
    """The chain alone would not show that its last entries had been cut off."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="history_end")
    number = models.PositiveIntegerField(default=0)
    digest = models.CharField(max_length=64, blank=True)

    def __str__(self) -> str:
        return f"{self.number}: {self.digest}"
