"""Celery carries job ids to workers, and nothing else: state and results live on the job row."""

from celery import Celery

RUN_JOB = "roadqa.run_job"

app = Celery("roadqa", fixups=[])
app.config_from_object("django.conf:settings", namespace="CELERY")
