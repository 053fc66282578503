from django.urls import path

from roadqa.workspace.gis.ogc import endpoints
from roadqa.workspace.gis.pages import connect_gis

ONE = "collections/<slug:collection>"

pages = [path("projects/<int:project_id>/gis/", connect_gis, name="project-gis")]
api = [
    path(f"projects/<int:project_id>/ogc/{route}", view.as_view(), name=f"api-ogc{name}")
    for route, view, name in (
        ("", endpoints.LandingPage, ""),
        ("api", endpoints.Definition, "-definition"),
        ("conformance", endpoints.Conformance, "-conformance"),
        ("collections", endpoints.Collections, "-collections"),
        (ONE, endpoints.OneCollection, "-collection"),
        (f"{ONE}/queryables", endpoints.Queryables, "-queryables"),
        (f"{ONE}/items", endpoints.Items, "-items"),
        (f"{ONE}/items/<int:feature>", endpoints.Item, "-item"),
    )
]
