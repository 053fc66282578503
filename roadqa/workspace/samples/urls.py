from django.urls import path

from roadqa.workspace.samples import views

pages = [
    path("samples/", views.add, name="sample-add"),
    path("samples/<str:name>", views.sample_file, name="sample-file"),
    path("projects/<int:project_id>/sample/remove/", views.remove, name="sample-remove"),
]
api = [
    path("sample/", views.AddSample.as_view(), name="api-sample-add"),
    path("projects/<int:project_id>/sample/", views.RemoveSample.as_view(), name="api-sample"),
]
