from django.urls import path

from roadqa.jobs import api as views
from roadqa.jobs.health import PATH, healthz

JOBS = "projects/<int:project_id>/jobs/"

pages = [path(PATH, healthz, name="healthz")]
api = [
    path(JOBS, views.JobList.as_view(), name="api-jobs"),
    path(f"{JOBS}<int:job_id>/", views.JobDetail.as_view(), name="api-job"),
    path(f"{JOBS}<int:job_id>/cancel/", views.JobCancel.as_view(), name="api-job-cancel"),
    path(f"{JOBS}<int:job_id>/retry/", views.JobRetry.as_view(), name="api-job-retry"),
    path("projects/<int:project_id>/events/", views.Events.as_view(), name="api-events"),
]
