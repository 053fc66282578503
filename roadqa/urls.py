"""Each feature's `urls` module has `pages`, and `api` for what goes under /api/v1/."""

from importlib import import_module

from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView

from roadqa.ui.schema import KeptSchema

FEATURES: list[str] = [
    "jobs",
    "notices",
    "uploads",
    "results.submissions_api",
    "accounts",
    "projects.administration",
    "results.history",
    "results.queries",
    "results.exports",
    "results.records",
    "results.review",
    "results.rigs",
    "results.streams",
    "specimens.typed",
    "specimens.photos",
    "specimens.regression",
    "specimens.settings",
    "coating",
    "surveys",
    "surveys.runs",
    "drives",
    "acceptance",
    "acceptance.reports",
    "acceptance.lots",
    "acceptance.nonconformances",
    "interlab",
    "interlab.rounds",
    "operations",
    "workspace.closing",
    "workspace.field",
    "workspace.gis",
    "workspace.handover",
    "workspace.home",
    "workspace.intake",
    "workspace.learning",
    "workspace.live",
    "workspace.map",
    "workspace.photos",
    "workspace.roads",
    "workspace.samples",
    "workspace.sharing",
]
_modules = [import_module(f"roadqa.{feature}.urls") for feature in FEATURES]

api = [
    path("schema/", SpectacularAPIView.as_view(generator_class=KeptSchema), name="api-schema"),
    *(route for module in _modules for route in module.api),
]
urlpatterns = [
    path("api/v1/", include(api)),
    *(route for module in _modules for route in module.pages),
]
handler404 = "roadqa.ui.api.not_found"
handler500 = "roadqa.web.outages.server_error"
