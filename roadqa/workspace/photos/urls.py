from django.urls import URLPattern, path

from roadqa.workspace.photos import pages as views
from roadqa.workspace.photos.agreement import agreement

PHOTOS = "projects/<int:project_id>/photos/"
BATCH = f"{PHOTOS}batches/<int:drop_id>/"

pages = [
    path("frame/<str:paper>.pdf", views.frame, name="photo-frame"),
    path(PHOTOS, views.photos, name="photos"),
    path(f"{PHOTOS}agreement/", agreement, name="photo-agreement"),
    path(BATCH, views.batch, name="photo-batch"),
    path(f"{BATCH}card/", views.tray_card, name="photo-batch-card"),
    path(f"{BATCH}regroup/", views.regroup, name="photo-regroup"),
]
api: list[URLPattern] = []
