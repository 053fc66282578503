from django.urls import include, path

from roadqa.workspace.handover.views import Handover, HandoverImport, handover

pages = [path("projects/<int:project_id>/settings/handover/", handover, name="project-handover")]
_api = [
    path("", Handover.as_view(), name="api-handover"),
    path("import/", HandoverImport.as_view(), name="api-handover-import"),
]
api = [path("projects/<int:project_id>/handover/", include(_api))]
