from django.urls import path

from roadqa.workspace.closing import views

pages = [
    path("projects/<int:project_id>/settings/archive/", views.closing, name="project-closing"),
    path("projects/<int:project_id>/settings/restore/", views.restore, name="project-restore"),
]
api = [
    path("projects/<int:project_id>/archive/", views.Archive.as_view(), name="api-archive"),
    path("projects/<int:project_id>/delete/", views.Deletion.as_view(), name="api-project-delete"),
]
