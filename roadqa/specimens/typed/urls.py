from django.urls import path

from roadqa.specimens.typed import api as endpoints
from roadqa.specimens.typed import pages as views

PROJECT = "projects/<int:project_id>/"

pages = [
    path(f"{PROJECT}tests/new/", views.new_reading, name="reading-new"),
    path(f"{PROJECT}tests/new/preview/", views.preview, name="reading-preview"),
    path(f"{PROJECT}tests/<int:test_id>/correct/", views.correct, name="reading-correct"),
]
api = [
    path(f"{PROJECT}readings/", endpoints.Readings.as_view(), name="api-readings"),
    path(f"{PROJECT}readings/<int:test_id>/", endpoints.Correction.as_view(), name="api-reading"),
]
