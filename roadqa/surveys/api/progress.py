"""Reading progress, and importing sheets."""

import datetime as dt
import io
from dataclasses import dataclass
from typing import Any

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.projects.models import Role
from roadqa.surveys.api.base import WorksView
from roadqa.surveys.api.described import described
from roadqa.surveys.api.serializers import ProgressQuerySerializer, SheetImportSerializer
from roadqa.surveys.models import Sheet
from roadqa.surveys.progress import checks
from roadqa.surveys.progress.drawing import drawing_of
from roadqa.surveys.progress.figures import Figures, figures_of
from roadqa.surveys.progress.study import Study
from roadqa.surveys.progress.workbook import quantities_workbook
from roadqa.surveys.sheets.importing import ROLES, import_sheet, preview_of, set_aside
from roadqa.ui.api import AnyAccept
from workers.contract import Basis
from workers.formats.xlsx_output import XLSX
from workers.layers.progress.evidence import FORMATION

QUERY = [ProgressQuerySerializer]


@dataclass(frozen=True)
class TopExtent:
    """A stretch of a lane with one layer on top."""

    site_id: int
    lane_id: int
    layer_id: int
    from_m: float
    to_m: float


@dataclass(frozen=True)
class Progress:
    """`plan` is the number of the revision that was used, and `weighting` that of percentages."""

    on: dt.date
    since: dt.date
    plan: int | None
    weighting: str
    basis: str
    total: Figures
    sites: list[Figures]
    on_top: list[TopExtent]


@dataclass(frozen=True)
class Checks:
    """`steps` are those of the `steps_compared` that differ from the design."""

    flags: list[checks.Query]
    steps: list[checks.OddStep]
    steps_compared: int


@dataclass(frozen=True)
class SheetRow:
    """`standing` is new, correction or recorded. A row with faults is not imported."""

    place: str
    standing: str
    faults: list[str]


@dataclass(frozen=True)
class SheetPreview:
    """`unknown_names` are the keys that an import's `names` can settle."""

    is_imported: bool
    outcome: str
    rows: list[SheetRow]
    unknown_names: list[str]


class StudyView(WorksView):
    filter_backends = []

    def study(self) -> Study:
        query = self.given(ProgressQuerySerializer, self.request.query_params)
        return Study(self.project, **query)


class ProgressView(StudyView):
    @extend_schema(parameters=QUERY, responses=described(Progress))
    def get(self, request: Request, **kwargs: Any) -> Response:
        """Quantities and standing against the plan, and the layer on top along every lane."""
        study = self.study()
        on_top = [
            TopExtent(each.works.site.pk, each.lane.pk, each.works.layers[level].pk, from_m, to_m)
            for each in study.lanes
            for from_m, to_m, level in each.history.tops(study.day)
            if level != FORMATION
        ]
        plan = study.revision.number if study.revision else None
        about = study.on, study.since, plan, study.counting.weighting, Basis.MEASURED
        return _response(Progress(*about, *figures_of(study), on_top))


class ChecksView(StudyView):
    @extend_schema(parameters=QUERY, responses=described(Checks))
    def get(self, request: Request, **kwargs: Any) -> Response:
        """Overlaps, places where record and survey disagree, and steps of the wrong height."""
        study = self.study()
        flags = [checks.query_of(*pair) for pair in checks.flags_of(study)]
        return _response(Checks(flags, *checks.odd_steps(study)))


class HistoryView(StudyView):
    @extend_schema(parameters=QUERY, responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, **kwargs: Any) -> Response:
        """The whole history, to draw any day from. A level counts a site's `layers` from 0.

        Each lane has rows of `design` (from, to, then each layer's thickness), `built` (level,
        from, to, date laid, date gone or null, whether recorded) and `taken_up` (level, from, to,
        date), and the dates `surveyed` and `recorded`. Each plan has
        `items` (lane, layer, from, to, start, finish).
        """
        return Response(drawing_of(self.study()))


class WorkbookView(AnyAccept, StudyView):
    @extend_schema(parameters=QUERY, responses={(200, XLSX): OpenApiTypes.BINARY})
    def get(self, request: Request, **kwargs: Any) -> FileResponse:
        """Quantities and schedule figures, in the project's units."""
        study = self.study()
        content, name = io.BytesIO(quantities_workbook(study)), f"quantities-{study.on}.xlsx"
        return FileResponse(content, as_attachment=True, filename=name, content_type=XLSX)


class SheetView(WorksView):
    """The rows of a submitted paving record or plan. POST imports them."""

    read_role = write_role = Role.TECHNICIAN
    filter_backends = []

    @extend_schema(responses=described(SheetPreview))
    def get(self, request: Request, **kwargs: Any) -> Response:
        return self._preview(self._sheet(), {})

    @extend_schema(request=SheetImportSerializer, responses=described(SheetPreview))
    def post(self, request: Request, **kwargs: Any) -> Response:
        sheet = self._sheet()
        self.access.require(ROLES[sheet.submission.method])
        given = self.given(SheetImportSerializer)
        import_sheet(sheet, self.user, **given)
        return self._preview(sheet, given.get("answers", {}))

    @extend_schema(responses={200: described(SheetPreview)})
    def delete(self, request: Request, **kwargs: Any) -> Response:
        """Sets it aside. The rows of an imported paving record are withdrawn."""
        sheet = self._sheet()
        self.access.require(ROLES[sheet.submission.method])
        set_aside(sheet, self.user)
        return self._preview(sheet, {})

    def _sheet(self) -> Sheet:
        sheets = Sheet.objects.filter(
            submission__project=self.project, submission__method__in=ROLES
        )
        return get_object_or_404(sheets, submission=self.kwargs["submission_id"])

    def _preview(self, sheet: Sheet, answers: dict[str, str]) -> Response:
        preview = preview_of(sheet, answers)
        rows = [SheetRow(row.place, row.standing, row.faults) for row in preview.rows]
        is_imported = sheet.imported_at is not None
        return _response(SheetPreview(is_imported, sheet.outcome, rows, list(preview.unknowns)))


def _response(answer: Any) -> Response:
    return Response(described(answer.__class__)(answer).data)
