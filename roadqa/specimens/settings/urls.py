from django.urls import include, path

from roadqa.specimens.settings import api as endpoints
from roadqa.specimens.settings import views

_settings = [
    path("methods/", views.method_settings, name="project-methods"),
    path("methods/rerun/", views.rerun, name="methods-rerun"),
    path("quantities/", views.own_quantities, name="project-quantities"),
    path("quantities/<int:quantity_id>/", views.edit_quantity, name="quantity-edit"),
    path("quantities/<int:quantity_id>/delete/", views.delete_quantity, name="quantity-delete"),
    path(
        "quantities/mappings/<int:mapping_id>/forget/", views.forget_mapping, name="mapping-forget"
    ),
]
pages = [path("projects/<int:project_id>/settings/", include(_settings))]

_project_api = [
    path("method-settings/", endpoints.MethodSettings.as_view(), name="api-method-settings"),
    path("method-settings/rerun/", endpoints.Rerun.as_view(), name="api-methods-rerun"),
    path("method-settings/own-line/", endpoints.OwnLine.as_view(), name="api-own-line"),
    path("quantities/", endpoints.Quantities.as_view(), name="api-quantities"),
    path("quantities/<int:quantity_id>/", endpoints.Quantity.as_view(), name="api-quantity"),
    path("mappings/", endpoints.Mappings.as_view(), name="api-mappings"),
    path("mappings/<int:mapping_id>/", endpoints.Mapping.as_view(), name="api-mapping"),
]
api = [path("projects/<int:project_id>/", include(_project_api))]
