from django.urls import URLPattern, path

from roadqa.results.streams import api as views

STREAMS = "projects/<int:project_id>/streams/"
STREAM = f"{STREAMS}<int:stream_id>/"
DEVICES = "projects/<int:project_id>/devices/"

pages: list[URLPattern] = []
api = [
    path(STREAMS, views.Streams.as_view(), name="api-streams"),
    path(STREAM, views.OneStream.as_view(), name="api-stream"),
    path(f"{STREAM}batches/", views.Batches.as_view(), name="api-stream-batches"),
    path(f"{STREAM}close/", views.Close.as_view(), name="api-stream-close"),
    path(DEVICES, views.Devices.as_view(), name="api-devices"),
    path(f"{DEVICES}<int:device_id>/", views.OneDevice.as_view(), name="api-device"),
]
