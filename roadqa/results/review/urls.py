from django.urls import URLPattern, path
from django.views.generic import RedirectView

pages = [
    path(
        "projects/<int:project_id>/review/",
        RedirectView.as_view(url="/projects/%(project_id)s/tests/"),
        name="review",
    )
]
api: list[URLPattern] = []
