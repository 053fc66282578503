from django.urls import include, path

from roadqa.results.rigs import api as endpoints
from roadqa.results.rigs import pages as views

_pages = [
    path("settings/rigs/", views.rigs, name="project-rigs"),
    path("settings/rigs/new/<slug:kind>/", views.new_rig, name="rig-new"),
    path("settings/rigs/<int:rig_id>/", views.edit_rig, name="rig-edit"),
    path("settings/rigs/<int:rig_id>/delete/", views.delete_rig, name="rig-delete"),
    path("files/<int:submission_id>/rig/", views.submission_rig, name="submission-rig"),
]
pages = [path("projects/<int:project_id>/", include(_pages))]

_api = [
    path("rigs/", endpoints.Rigs.as_view(), name="api-rigs"),
    path("rigs/<int:rig_id>/", endpoints.OneRig.as_view(), name="api-rig"),
    path(
        "submissions/<int:submission_id>/rig/",
        endpoints.SubmissionRig.as_view(),
        name="api-submission-rig",
    ),
]
api = [path("projects/<int:project_id>/", include(_api))]
