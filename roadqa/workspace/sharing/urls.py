from django.urls import path

from roadqa.workspace.sharing import managing, public

SETTINGS = "projects/<int:project_id>/settings/sharing/"
LINKS = "projects/<int:project_id>/share-links/"

pages = [
    path(SETTINGS, managing.sharing, name="sharing"),
    path(f"{SETTINGS}<int:link_id>/revoke/", managing.revoke, name="share-link-revoke"),
    path("share/<slug:secret>/", public.page, name="shared"),
    path("share/<slug:secret>/map.json", public.data, name="shared-data"),
]
api = [
    path(LINKS, managing.Links.as_view(), name="api-share-links"),
    path(f"{LINKS}<int:link_id>/", managing.Link.as_view(), name="api-share-link"),
]
