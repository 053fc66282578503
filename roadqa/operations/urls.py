from django.urls import path

from roadqa.operations.api import RunAgain, StatusView
from roadqa.operations.pages import run_again, status
from roadqa.operations.scraping import metrics

STATUS = "installation/status/"
AGAIN = f"{STATUS}jobs/<int:job_id>/retry/"

pages = [
    path("metrics", metrics, name="metrics"),
    path(STATUS, status, name="installation-status"),
    path(AGAIN, run_again, name="installation-job-retry"),
]
api = [
    path(STATUS, StatusView.as_view(), name="api-installation-status"),
    path(AGAIN, RunAgain.as_view(), name="api-installation-job-retry"),
]
