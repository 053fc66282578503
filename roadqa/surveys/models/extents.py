"""What a surveyor confirmed of a robot's run. Only this counts as progress."""

from typing import Self

from django.db import models

from roadqa.accounts.models import User
from roadqa.projects.models import Lane, Layer, Project, ProjectScoped
from roadqa.results.models import Analysis, Test


class ConfirmedSurveyQuerySet(ProjectScoped["ConfirmedSurvey"]):
    def current(self) -> Self:
        return self.filter(is_replaced=False).exclude(
            test__analysis__state=Analysis.State.RETRACTED
        )


class ConfirmedSurvey(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="confirmed_surveys")
    test = models.ForeignKey(Test, models.CASCADE, related_name="confirmations")
    lane = models.ForeignKey(Lane, models.RESTRICT, related_name="+")
    surveyed_on = models.DateField()
    # By a later confirmation of the same test.
    is_replaced = models.BooleanField(default=False)
    confirmed_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    confirmed_at = models.DateTimeField(auto_now_add=True)

    objects = ConfirmedSurveyQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.lane} on {self.surveyed_on}"


class SurveyExtent(models.Model):
    survey = models.ForeignKey(ConfirmedSurvey, models.CASCADE, related_name="extents")
    # The layer on top. Null is the formation.
    layer = models.ForeignKey(Layer, models.RESTRICT, null=True, related_name="+")
    from_m = models.FloatField()
    to_m = models.FloatField()

    class Meta:
        ordering = ["from_m"]

    def __str__(self) -> str:
        return f"{self.layer or 'Formation'} from {self.from_m} to {self.to_m} m"


class SurveyStep(models.Model):
    survey = models.ForeignKey(ConfirmedSurvey, models.CASCADE, related_name="steps")
    distance_m = models.FloatField()
    # Without a sign. Null where the rig cannot measure it.
    height_mm = models.FloatField(null=True)

    class Meta:
        ordering = ["distance_m"]

    def __str__(self) -> str:
        return f"Step at {self.distance_m} m"
