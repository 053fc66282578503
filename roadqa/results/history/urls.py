from django.urls import path

from roadqa.results.history import views

HISTORY = "projects/<int:project_id>/history/"

pages = [path(HISTORY, views.history, name="history")]
api = [
    path(HISTORY, views.Acts.as_view(), name="api-history"),
    path(f"{HISTORY}check/", views.HistoryCheck.as_view(), name="api-history-check"),
]
