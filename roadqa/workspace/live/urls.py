from django.urls import URLPattern, path

from roadqa.workspace.live import pages as views

LIVE = "projects/<int:project_id>/live/"

pages = [
    path(LIVE, views.live, name="live-streams"),
    path(f"{LIVE}microphone/", views.microphone, name="live-microphone"),
    path(f"{LIVE}devices/", views.devices, name="live-devices"),
    path(f"{LIVE}devices/<int:device_id>/revoke/", views.revoke, name="live-device-revoke"),
]
api: list[URLPattern] = []
