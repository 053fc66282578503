from django.urls import path

from roadqa.workspace.map import views
from roadqa.workspace.map.api import DrawnRoads

pages = [
    path("projects/<int:project_id>/", views.project_map, name="project-map"),
    path("projects/<int:project_id>/map/unplaced/", views.unplaced_note, name="map-unplaced"),
]
api = [path("projects/<int:project_id>/map/roads/", DrawnRoads.as_view(), name="api-map-roads")]
