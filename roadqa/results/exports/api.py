"""The map's filter or the test list's, in any of the four formats."""

from collections.abc import Callable, Iterator
from itertools import chain

from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request

from roadqa.results.exports.geopackage import geopackage_parts
from roadqa.results.exports.grid import Grid
from roadqa.results.exports.text import csv_parts, geojson_parts
from roadqa.results.exports.workbook import xlsx_parts
from roadqa.results.queries.endpoints import Reading
from roadqa.results.queries.selection import Condition, Filter, Selection
from roadqa.results.records.listing import Sieve
from workers.formats.xlsx_output import XLSX

FORMATS: dict[str, tuple[str, Callable[[Selection, Grid], Iterator[bytes]]]] = {
    "csv": ("text/csv; charset=utf-8", csv_parts),
    "geojson": ("application/geo+json", geojson_parts),
    "xlsx": (XLSX, xlsx_parts),
    "gpkg": ("application/geopackage+sqlite3", geopackage_parts),
}
OPTIONS = [
    OpenApiParameter("crs", str, description="Such as EPSG:27700. Left out, it is WGS 84."),
    OpenApiParameter("check", bool, description="Only say whether it can be made: 204 or 400."),
]


class MeasurementExport(Reading):
    suffix = ""

    def selection(self) -> Selection:
        return self.asked().selection()

    @extend_schema(parameters=[Filter, *OPTIONS], responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, project_id: int) -> HttpResponseBase:
        """Every measurement that passes the filter, with the columns of `measurements/`."""
        selection, (kind, parts_of) = self.selection(), FORMATS[self.suffix]
        parts = parts_of(selection, Grid.named(request.GET.get("crs", "").strip(), selection))
        if request.GET.get("check"):
            return HttpResponse(status=204)
        name = f"{slugify(self.project.name, allow_unicode=True)}-measurements.{self.suffix}"
        headers = {"Content-Disposition": content_disposition_header(True, name.lstrip("-"))}
        # Some formats go through a temporary file, and a full disk must be told before the 200.
        parts = chain([next(parts, b"")], parts)
        return StreamingHttpResponse(parts, content_type=kind, headers=headers)


class TestExport(MeasurementExport):
    def selection(self) -> Selection:
        sieve = Sieve(self.request.GET, self.project.tests.all())
        if not sieve.is_valid():
            raise s.ValidationError(sieve.errors)
        ids = sieve.qs.order_by().values_list("pk", flat=True)
        return Selection(self.project, conditions=(Condition("test", "in", ids),))

    @extend_schema(parameters=OPTIONS, responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, project_id: int) -> HttpResponseBase:
        """The current measurements of the tests that `tests/` lists with the same parameters."""
        return super().get(request, project_id)
