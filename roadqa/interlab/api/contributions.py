"""A laboratory's own side of the pool: previewing, sharing and withdrawing."""

from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.interlab import contributing
from roadqa.interlab.access import ConsortiumApiView
from roadqa.interlab.api import serializers as shapes
from roadqa.interlab.api.consortia import checked
from roadqa.interlab.models import Contribution
from roadqa.interlab.withdrawing import withdraw, withdraw_changed
from roadqa.ui.api import Pages

PAGING = [OpenApiParameter(name, int) for name in ("page", "page_size")]


def paged(request: Request, records: Any) -> Response:
    pages = Pages()
    return pages.get_paginated_response(pages.paginate_queryset(records, request))


class OwnView(ConsortiumApiView):
    write_standing = "member"

    def contribution(self, uid: UUID) -> Contribution:
        withdraw_changed(self.consortium)
        return get_object_or_404(contributing.own_contributions(self.seat), uid=uid)


class Offers(OwnView):
    @extend_schema(responses=shapes.OfferedResult(many=True))
    def get(self, request: Request, consortium_id: int) -> Response:
        """Confirmed results, in the projects that you manage, that are not in the pool."""
        results = contributing.results_on_offer(self.seat)
        return Response([contributing.described_offer(*each) for each in results.items()])


class Contributions(OwnView):
    @extend_schema(operation_id="contributions_list", responses=shapes.OwnContribution(many=True))
    def get(self, request: Request, consortium_id: int) -> Response:
        withdraw_changed(self.consortium)
        own = contributing.own_contributions(self.seat)
        return Response(shapes.OwnContribution(own, many=True).data)

    @extend_schema(request=shapes.ChosenResults, responses={202: shapes.OwnContribution})
    def post(self, request: Request, consortium_id: int) -> Response:
        """Starts a preview. Nothing is shared yet."""
        given = checked(shapes.ChosenResults, request.data)
        made = contributing.preview_results(self.seat, given.pop("results"), **given)
        return Response(shapes.OwnContribution(made).data, 202)


class Imports(OwnView):
    @extend_schema(request=shapes.PoolImport, responses={202: shapes.OwnContribution})
    def post(self, request: Request, consortium_id: int) -> Response:
        """Starts a preview of a table or an archive. Nothing is shared yet."""
        made = contributing.preview_sent(self.seat, **checked(shapes.PoolImport, request.data))
        return Response(shapes.OwnContribution(made).data, 202)


class OneContribution(OwnView):
    @extend_schema(responses=shapes.OwnContribution)
    def get(self, request: Request, consortium_id: int, uid: UUID) -> Response:
        return Response(shapes.OwnContribution(self.contribution(uid)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, consortium_id: int, uid: UUID) -> Response:
        """Discards a preview."""
        contributing.discard(self.contribution(uid))
        return Response(status=204)


class Preview(OwnView):
    @extend_schema(parameters=PAGING, responses=shapes.PooledRecords)
    def get(self, request: Request, consortium_id: int, uid: UUID) -> Response:
        """The records exactly as other laboratories will see them."""
        return paged(request, contributing.Preview(self.contribution(uid)))


class Share(OwnView):
    @extend_schema(request=None, responses=shapes.OwnContribution)
    def post(self, request: Request, consortium_id: int, uid: UUID) -> Response:
        contributing.share(self.seat, contribution := self.contribution(uid))
        return Response(shapes.OwnContribution(contribution).data)


class Withdraw(OwnView):
    @extend_schema(request=shapes.PoolWithdrawal, responses=shapes.OwnContribution)
    def post(self, request: Request, consortium_id: int, uid: UUID) -> Response:
        contribution = self.contribution(uid)
        withdraw(contribution, checked(shapes.PoolWithdrawal, request.data).get("records"))
        return Response(shapes.OwnContribution(contribution).data)
