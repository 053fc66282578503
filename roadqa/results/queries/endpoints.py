"""The read endpoints. They share one filter, and show current measurements only."""

from collections.abc import Callable

from django.http import Http404, HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from roadqa.projects.access import ProjectApiView
from roadqa.results import tiles
from roadqa.results.queries import shapes
from roadqa.results.queries.layers import layers_of
from roadqa.results.queries.selection import Filter, Selection, ids
from roadqa.results.queries.strip import strip_json
from roadqa.results.queries.table import ORDERINGS, page_of
from roadqa.results.queries.versions import Edition, Touches, along_site, within_box
from roadqa.results.tiles.features import CHANGE_MARGIN, draw_tile
from roadqa.results.tiles.grid import Tile
from roadqa.ui.api import AnyAccept, Pages
from roadqa.web.shared_answers import shared_response

MVT = "application/vnd.mapbox-vector-tile"
MOST_BINS = 4096
KEPT_S = 300
LAST_PAGE = 10**7


class StripFilter(Filter):
    site = ids("One site's id.", required=True, max_length=1)
    bins = s.IntegerField(
        default=800, min_value=1, max_value=MOST_BINS, help_text="At most this many over the range."
    )


class TableFilter(Filter):
    ordering = s.ChoiceField(
        [sign + name for name in ORDERINGS for sign in ("", "-")],
        default="id",
        help_text="A column's name, after a minus for the largest first.",
    )
    page = s.IntegerField(default=1, min_value=1, max_value=LAST_PAGE)
    page_size = s.IntegerField(default=Pages.page_size, min_value=1, max_value=Pages.max_page_size)


class Reading(AnyAccept, ProjectApiView):
    def asked(self, kind: type[Filter] = Filter) -> Filter:
        return kind(self.project, self.request.query_params)

    def drawn(
        self, selection: Selection, touches: Touches, draw: Callable[[], bytes], content_type: str
    ) -> HttpResponse:
        """The answer is always the present one. A `v` only lets the browser keep it."""
        query = self.request.query_params.copy()
        may_be_kept = query.pop("v", None) is not None
        version = Edition(self.project).version_of_part(selection.quantities, touches)
        key = (self.request.path, query.urlencode(), version)
        response = shared_response(self.request, key, draw, content_type)
        response["Cache-Control"] = f"private, max-age={KEPT_S}" if may_be_kept else "no-store"
        return response


class LayersView(Reading):
    @extend_schema(operation_id="layers", parameters=[Filter], responses=shapes.Layers)
    def get(self, request: Request, project_id: int) -> Response:
        """What the project has measured, for filter controls and a legend."""
        return Response(layers_of(self.asked().selection()))


class TileView(Reading):
    @extend_schema(
        operation_id="tile",
        description=tiles.__doc__,
        parameters=[Filter],
        responses={(200, MVT): OpenApiTypes.BINARY, 204: OpenApiResponse(description="Empty.")},
    )
    def get(self, request: Request, project_id: int, z: int, x: int, y: int) -> HttpResponse:
        tile = Tile(z, x, y)
        if not tile.exists:
            raise Http404("There is no such tile.")
        selection, touches = self.asked().selection(), within_box(tile.box(CHANGE_MARGIN))
        return self.drawn(selection, touches, lambda: draw_tile(selection, tile), MVT)


class StripView(Reading):
    @extend_schema(operation_id="strip", parameters=[StripFilter], responses=shapes.Strip)
    def get(self, request: Request, project_id: int) -> HttpResponse:
        """Values along one site, to seven digits, merged to no more than `bins` over the range."""
        asked = self.asked(StripFilter)
        selection, given = asked.selection(), asked.validated_data
        [site_id] = given["site"]

        def draw() -> bytes:
            return strip_json(selection, self.project.sites.get(pk=site_id), given["bins"]).encode()

        touches = along_site(site_id, selection.range_m)
        return self.drawn(selection, touches, draw, "application/json")


class TableView(Reading):
    @extend_schema(
        operation_id="measurements", parameters=[TableFilter], responses=shapes.MeasurementPage
    )
    def get(self, request: Request, project_id: int) -> Response:
        """One page of measurements. A page past the last is empty."""
        asked = self.asked(TableFilter)
        selection, given = asked.selection(), asked.validated_data
        page, size = given["page"], given["page_size"]
        count, rows = page_of(selection, given["ordering"], (page - 1) * size, size)
        after = self._link(page + 1) if page * size < count else None
        before = self._link(page - 1) if page > 1 else None
        return Response({"count": count, "next": after, "previous": before, "results": rows})

    def _link(self, page: int) -> str:
        return replace_query_param(self.request.build_absolute_uri(), "page", page)
