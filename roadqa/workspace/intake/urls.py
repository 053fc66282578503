from django.urls import URLPattern, URLResolver, include, path

from roadqa.workspace.intake import actions
from roadqa.workspace.intake import pages as views

_one = [
    path("", views.submission, name="submission"),
    path("answer/", actions.answer, name="submission-answer"),
    path("columns/", actions.columns, name="submission-columns"),
    path("rerun/", actions.rerun, name="submission-rerun"),
    path("read-as/", actions.read_as, name="submission-read-as"),
    path("cancel/", actions.cancel, name="submission-cancel"),
    path("retry/", actions.retry, name="submission-retry"),
    path("retract/", actions.retract, name="submission-retract"),
]
_files: list[URLPattern | URLResolver] = [
    path("", views.files, name="files"),
    path("tray/", views.tray, name="files-tray"),
    path("places/", actions.places, name="files-places"),
    path("<int:submission_id>/", include(_one)),
]
pages = [path("projects/<int:project_id>/files/", include(_files))]
api: list[URLPattern] = []
