from django.urls import path

from roadqa.workspace.field import pages as views
from roadqa.workspace.field import phone_setup
from roadqa.workspace.field.api import Entries, Kit

FIELD = "projects/<int:project_id>/field/"

pages = [
    path(FIELD, views.page, name="field"),
    path(f"{FIELD}worker.js", views.worker, name="field-worker"),
    path(f"{FIELD}app.webmanifest", views.manifest, name="field-manifest"),
    path("phone/", phone_setup.steps, name="phone-setup"),
    path("phone/roadqa.crt", phone_setup.certificate, name="phone-certificate"),
]
api = [
    path(f"{FIELD}kit/", Kit.as_view(), name="api-field-kit"),
    path(f"{FIELD}entries/", Entries.as_view(), name="api-field-entries"),
]
