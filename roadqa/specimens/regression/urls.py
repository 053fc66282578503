from django.urls import path

from roadqa.specimens.regression import api as endpoints
from roadqa.specimens.regression import views

FRICTION = "projects/<int:project_id>/friction/"

pages = [
    path(FRICTION, views.friction, name="friction"),
    path(f"{FRICTION}layer/", views.use_on_map, name="friction-layer"),
]
api = [
    path(FRICTION, endpoints.Regression.as_view(), name="api-friction"),
    path(f"{FRICTION}pairs/", endpoints.Pairs.as_view(), name="api-friction-pairs"),
    path(f"{FRICTION}pairs.csv", endpoints.PairsCsv.as_view(), name="api-friction-csv"),
    path(f"{FRICTION}layer/", endpoints.Layer.as_view(), name="api-friction-layer"),
]
