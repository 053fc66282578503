from django.urls import include, path

from roadqa.acceptance.nonconformances import api as endpoints
from roadqa.acceptance.nonconformances import pages as views

CASES = "projects/<int:project_id>/lots/non-conformances/"

pages = [
    path(CASES, views.listing, name="nonconformances"),
    path(f"{CASES}<int:case_id>/", views.detail, name="nonconformance"),
    path(f"{CASES}of/<int:lot_id>/", views.opening, name="nonconformance-open"),
]

_one = [
    path("", endpoints.Case.as_view(), name="api-nonconformance"),
    path("comments/", endpoints.Comment.as_view(), name="api-nonconformance-comments"),
    path("photos/", endpoints.Photos.as_view(), name="api-nonconformance-photos"),
    path("photos/<int:photo_id>.jpg", endpoints.Picture.as_view(), name="api-nonconformance-photo"),
    path("retests/", endpoints.Retest.as_view(), name="api-nonconformance-retests"),
    path("owner/", endpoints.Owner.as_view(), name="api-nonconformance-owner"),
    path("close/", endpoints.Close.as_view(), name="api-nonconformance-close"),
    path("reopen/", endpoints.Reopen.as_view(), name="api-nonconformance-reopen"),
]
API_CASES = "projects/<int:project_id>/non-conformances/"
api = [
    path(API_CASES, endpoints.Cases.as_view(), name="api-nonconformances"),
    path(f"{API_CASES}<int:case_id>/", include(_one)),
]
