"""What people add to a robot's survey, beyond the place and date that any test has."""

from django.db import models

from roadqa.results.models import Submission, Test


class SurveyEnd(models.Model):
    """The far end of a run that is placed by chainage. Its start is the test's own place."""

    test = models.OneToOneField(Test, models.CASCADE, related_name="survey_end")
    station_m = models.FloatField()

    def __str__(self) -> str:
        return f"End of {self.test}"


class SurveyLabels(models.Model):
    """Where a person says that the steps are, for training. No spans means no step anywhere."""

    submission = models.OneToOneField(Submission, models.CASCADE, related_name="survey_labels")
    # Rows of start and end in seconds, and "up" or "down".
    spans = models.JSONField(default=list)
    changed_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"Labels of {self.submission}"
