from django.urls import URLPattern, path

from roadqa.results.queries import endpoints

PROJECT = "projects/<int:project_id>/"

pages: list[URLPattern] = []
api = [
    path(PROJECT + route, view.as_view(), name=f"api-{name}")
    for route, view, name in (
        ("layers/", endpoints.LayersView, "layers"),
        ("tiles/<int:z>/<int:x>/<int:y>.mvt", endpoints.TileView, "tile"),
        ("strip/", endpoints.StripView, "strip"),
        ("measurements/", endpoints.TableView, "measurements"),
    )
]
