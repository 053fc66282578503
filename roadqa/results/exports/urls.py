from django.urls import URLPattern, path

from roadqa.results.exports.api import FORMATS, MeasurementExport, TestExport

pages: list[URLPattern] = []
api = [
    path(
        f"projects/<int:project_id>/{noun}.{suffix}",
        view.as_view(suffix=suffix),
        name=f"api-{noun}-{suffix}",
    )
    for noun, view in (("measurements", MeasurementExport), ("tests", TestExport))
    for suffix in FORMATS
]
