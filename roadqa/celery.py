"""Celery wakes workers, and no more: the order of jobs, their state and results are in rows."""

from celery import Celery

RUN_JOB = "roadqa.run_job"

app = Celery("roadqa", fixups=[])
app.config_from_object("django.conf:settings", namespace="CELERY")
