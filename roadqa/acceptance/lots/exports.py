"""The list of lots, as it is filtered, for a spreadsheet."""

import csv
import io
from typing import Any

from django.http import FileResponse
from django.utils import timezone
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request

from roadqa.acceptance.lots.listing import LotSieve
from roadqa.acceptance.lots.standing import lots_of
from roadqa.acceptance.models import Decision, Lot
from roadqa.projects.access import ProjectApiView
from roadqa.ui.api import AnyAccept
from workers.formats.csv_output import inert
from workers.formats.xlsx_output import XLSX, Sheet, workbook_of

COLUMNS = (
    *("lot", "site", "lane", "layer", "mix", "from_station", "to_station", "from_m", "to_m"),
    *("verdict", "reason", "data_changed"),
    *("decided_on", "decided_by", "specification_version", "remarks"),
)


class LotsCsv(AnyAccept, ProjectApiView):
    suffix, media_type = "csv", "text/csv; charset=utf-8"

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, project_id: int) -> FileResponse:
        """The lots that `lots/` lists with the same parameters, each with its verdict."""
        lots = lots_of([self.project]).prefetch_related(
            "decision__decided_by", "decision__specification"
        )
        sieve = LotSieve(request.GET, lots)
        if not sieve.is_valid():
            raise ValidationError(sieve.errors)
        with timezone.override(self.project.time_zone):
            content = io.BytesIO(self.written([_row(lot) for lot in sieve.qs]))
        name = f"{slugify(self.project.name, allow_unicode=True)}-lots.{self.suffix}".lstrip("-")
        return FileResponse(
            content, as_attachment=True, filename=name, content_type=self.media_type
        )

    def written(self, rows: list[list[Any]]) -> bytes:
        text = io.StringIO()
        csv.writer(text).writerows(map(inert, row) for row in (COLUMNS, *rows))
        return text.getvalue().encode("utf-8-sig")


class LotsWorkbook(LotsCsv):
    suffix, media_type = "xlsx", XLSX

    def written(self, rows: list[list[Any]]) -> bytes:
        return workbook_of(Sheet("Lots", COLUMNS, rows, naming_columns=1))


def _row(lot: Lot) -> list[Any]:
    names = lot.name, lot.site, lot.lane or "All lanes", lot.layer, lot.mix or ""
    ends_m = lot.from_m, lot.to_m
    return [
        *map(str, names),
        *(lot.span_text(end_m, end_m) for end_m in ends_m),
        *(round(end_m, 3) for end_m in ends_m),
        *(lot.standing.label, lot.reason, lot.flag),
        *(_decided(lot.decision) if lot.decision else [None] * 4),
    ]


def _decided(decision: Decision) -> list[Any]:
    day, person = timezone.localdate(decision.decided_at), str(decision.decided_by or "")
    return [day, person, decision.specification.version, decision.remarks]
