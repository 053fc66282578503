from django.urls import path

from roadqa.uploads import api as views
from roadqa.uploads import tus
from roadqa.uploads.quota_views import OrganisationStorage, storage_page

UPLOADS = "projects/<int:project_id>/uploads/"
STORAGE = "organisations/<int:organisation_id>/storage/"

pages = [path(STORAGE, storage_page, name="organisation-storage")]
api = [
    path(STORAGE, OrganisationStorage.as_view(), name="api-organisation-storage"),
    path(UPLOADS, views.UploadList.as_view(), name="api-uploads"),
    path(f"{UPLOADS}<int:upload_id>/", views.UploadDetail.as_view(), name="api-upload"),
    path(f"{UPLOADS}<int:upload_id>/file", views.UploadDownload.as_view(), name="api-upload-file"),
    path(f"{UPLOADS}tus/", tus.TransferStart.as_view(), name="api-transfers"),
    path(f"{UPLOADS}tus/<uuid:transfer_id>", tus.TransferDetail.as_view(), name="api-transfer"),
]
