from django.urls import URLPattern, path

from roadqa.specimens.photos import agreement_api
from roadqa.specimens.photos import api as endpoints

PHOTOS = "projects/<int:project_id>/photos/"
DROP = f"{PHOTOS}batches/<int:drop_id>/"

pages: list[URLPattern] = []
api = [
    path(f"{PHOTOS}batches/", endpoints.Drops.as_view(), name="api-photo-drops"),
    path(DROP, endpoints.Drop.as_view(), name="api-photo-drop"),
    path(f"{DROP}regroup/", endpoints.Regroup.as_view(), name="api-photo-regroup"),
    path(f"{PHOTOS}<int:upload_id>.jpg", endpoints.Thumbnail.as_view(), name="api-thumbnail"),
    path(f"{PHOTOS}agreement/", agreement_api.PhotoAgreement.as_view(), name="api-photo-agreement"),
    path(f"{PHOTOS}validation/", agreement_api.Validate.as_view(), name="api-photo-validation"),
]
