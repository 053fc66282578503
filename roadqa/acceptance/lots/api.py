"""Lots, verdicts and decisions, over the API."""

from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.acceptance.lots import cutting, deciding, draws
from roadqa.acceptance.lots import serializers as s
from roadqa.acceptance.lots.judging import judge
from roadqa.acceptance.lots.listing import LotSieve, outlines_of
from roadqa.acceptance.lots.overlay import limit_lines
from roadqa.acceptance.lots.standing import lot_of, lots_of
from roadqa.acceptance.lots.verdicts import frozen_verdict
from roadqa.acceptance.lots.verifying import verify
from roadqa.acceptance.models import Lot
from roadqa.projects.models import Role
from roadqa.surveys.api.base import WorksView


class LotView(WorksView):
    serializer_class: Any = s.LotSerializer
    queryset = Lot.objects.none()
    pagination_class: Any = None

    def lot(self) -> Lot:
        return get_object_or_404(self.project.lots, pk=self.kwargs["lot_id"])

    def chosen(self, ids: list[int]) -> list[Lot]:
        found = self.project.lots.in_bulk(ids)
        if missing := set(ids) - found.keys():
            raise Http404(f"This project has no lot {min(missing)}.")
        return list(found.values())


class Lots(WorksView, generics.ListAPIView):
    """The project's lots, each with its standing."""

    serializer_class = s.LotSerializer
    queryset = Lot.objects.none()
    filterset_class = LotSieve

    def get_queryset(self) -> Any:
        return lots_of([self.project])

    @extend_schema(request=s.CutSerializer, responses={201: s.LotSerializer(many=True)})
    def post(self, request: Request, **ids: int) -> Response:
        """Cut a stretch into lots, or make one."""
        given = self.given(s.CutSerializer)
        lanes, length_m = given.pop("lanes", None) or [None], given.pop("length_m", None)
        whole = Lot(**{"to_m": given["site"].length_m} | given)
        made = cutting.cut_lots(self.access, whole, lanes, length_m)
        judged = self.get_queryset().in_bulk([lot.pk for lot in made])
        return Response(s.LotSerializer([judged[lot.pk] for lot in made], many=True).data, 201)


class LotDetail(LotView):
    def get(self, request: Request, lot_id: int, **ids: int) -> Response:
        """One lot."""
        return Response(s.LotSerializer(lot_of(self.project, lot_id)).data)

    def patch(self, request: Request, lot_id: int, **ids: int) -> Response:
        """Change a lot. Once it is decided, only `name` and `laid_on` may change."""
        cutting.change_lot(
            self.access, self.lot(), **self.given(self.serializer_class, partial=True)
        )
        return self.get(request, lot_id)

    def delete(self, request: Request, **ids: int) -> Response:
        """Delete a lot that has never been decided."""
        cutting.delete_lots(self.access, [self.lot()])
        return Response(status=204)


class FreshVerdict(LotView):
    serializer_class = s.LotVerdictSerializer

    def get(self, request: Request, **ids: int) -> Response:
        """The verdict as the results stand, with all that was counted and left out."""
        return Response(s.LotVerdictSerializer(judge([self.lot()])[0]).data)


class Decisions(LotView):
    serializer_class = s.LotDecisionSerializer

    @extend_schema(responses=s.LotDecisionSerializer(many=True))
    def get(self, request: Request, **ids: int) -> Response:
        """A lot's decisions, newest first."""
        decisions = self.lot().decisions.select_related("specification").defer("limits")
        return Response(s.LotDecisionSerializer(decisions, many=True).data)

    @extend_schema(responses={201: s.LotDecisionSerializer})
    def post(self, request: Request, **ids: int) -> Response:
        """Freeze the fresh verdict as a decision."""
        decision = deciding.decide(self.access, self.lot(), **self.given(self.serializer_class))
        return Response(s.LotDecisionSerializer(decision).data, 201)


class FrozenVerdict(LotView):
    serializer_class = s.LotVerdictSerializer

    def get(self, request: Request, decision_id: int, **ids: int) -> Response:
        """The verdict that a decision froze."""
        decision = get_object_or_404(self.lot().decisions, pk=decision_id)
        return Response(s.LotVerdictSerializer(frozen_verdict(decision)).data)


class AcceptPassing(LotView):
    serializer_class = s.LotChoiceSerializer

    @extend_schema(responses=s.LotDecisionSerializer(many=True))
    def post(self, request: Request, **ids: int) -> Response:
        """Decide those of these lots that pass and have never been decided."""
        decisions = deciding.accept_passing(
            self.access, self.chosen(self.given(self.serializer_class)["lots"])
        )
        return Response(s.LotDecisionSerializer(decisions, many=True).data)


class Draws(LotView):
    serializer_class = s.LotDrawSerializer
    write_role = Role.TECHNICIAN

    @extend_schema(responses=s.LotDrawSerializer(many=True))
    def get(self, request: Request, **ids: int) -> Response:
        """Every draw of random test locations in a lot, newest first."""
        return Response(s.LotDrawSerializer(self.lot().draws.all(), many=True).data)

    @extend_schema(responses={201: s.LotDrawSerializer})
    def post(self, request: Request, **ids: int) -> Response:
        """Draw random test locations."""
        draw = draws.draw_locations(self.access, self.lot(), **self.given(self.serializer_class))
        return Response(s.LotDrawSerializer(draw).data, 201)


class DrawPoints(LotView):
    write_role = Role.TECHNICIAN

    @extend_schema(request=None, responses=s.LotDrawSerializer)
    def post(self, request: Request, draw_id: int, **ids: int) -> Response:
        """Make test points of a draw's locations."""
        draw = get_object_or_404(self.lot().draws, pk=draw_id)
        return Response(s.LotDrawSerializer(draws.make_points(self.access, draw)).data)


class Verification(LotView):
    @extend_schema(
        parameters=[s.VerificationQuerySerializer],
        responses=s.LotVerificationSerializer(many=True),
    )
    def get(self, request: Request, **ids: int) -> Response:
        """F and t tests of the contractor's control tests against the acceptance tests."""
        given = self.given(s.VerificationQuerySerializer, request.query_params)
        lots = self.chosen(given["lot"]) if given.get("lot") else list(self.project.lots.all())
        found = verify(self.project, lots, given["significance"])
        return Response(s.LotVerificationSerializer(found, many=True).data)


class Outlines(LotView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, **ids: int) -> Response:
        """Where every lot lies and how it stands, for maps. It takes the list's filters."""
        return Response({"lots": outlines_of(self.project, request.query_params)})


class LimitLines(LotView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, **ids: int) -> Response:
        """Each bound in force and the stretches that it holds on, for the strip chart."""
        return Response({"lines": limit_lines(self.project)})
