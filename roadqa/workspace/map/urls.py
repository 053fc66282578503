from django.urls import URLPattern, path

from roadqa.workspace.map.api import DrawnRoads

pages: list[URLPattern] = []
api = [path("projects/<int:project_id>/map/roads/", DrawnRoads.as_view(), name="api-map-roads")]
