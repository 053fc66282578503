"""Consortia, their members and their joining links."""

from typing import Any, cast

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from roadqa.accounts.models import Organisation, User
from roadqa.interlab import membership
from roadqa.interlab.access import ConsortiumApiView
from roadqa.interlab.api import serializers as shapes
from roadqa.interlab.models import Member
from roadqa.interlab.withdrawing import withdraw_left_behind
from roadqa.ui.serializers import valid_data
from workers.refusals import Refusal


def checked(shape: Any, data: Any) -> dict[str, Any]:
    return valid_data(shape(data=data))


def _own_laboratory(user: User, organisation_id: int) -> Organisation:
    if not (found := Organisation.objects.owned_by(user).filter(pk=organisation_id).first()):
        raise Refusal("not_your_laboratory", "Name an organisation of which you are an owner.")
    return found


class Consortia(APIView):
    @extend_schema(operation_id="consortia_list", responses=shapes.ConsortiumSeat(many=True))
    def get(self, request: Request) -> Response:
        seats = Member.objects.of(cast(User, request.user)).select_related("consortium")
        return Response(shapes.ConsortiumSeat(seats, many=True).data)

    @extend_schema(request=shapes.NewConsortium, responses={201: shapes.ConsortiumSeat})
    def post(self, request: Request) -> Response:
        given, user = checked(shapes.NewConsortium, request.data), cast(User, request.user)
        laboratory = _own_laboratory(user, given.pop("laboratory"))
        member = membership.found_consortium(user, laboratory, **given)
        return Response(shapes.ConsortiumSeat(member).data, 201)


class Join(APIView):
    @extend_schema(request=shapes.Joining, responses={201: shapes.ConsortiumSeat})
    def post(self, request: Request) -> Response:
        given, user = checked(shapes.Joining, request.data), cast(User, request.user)
        if not (link := membership.link_with(given["secret"])):
            raise Refusal("link_used", "This link is no longer open. Ask for another.")
        member = membership.join(user, _own_laboratory(user, given["laboratory"]), link)
        return Response(shapes.ConsortiumSeat(member).data, 201)


class LeftBehind(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, consortium_id: int) -> Response:
        """Withdraws all that your laboratory has in a consortium that it has left."""
        withdraw_left_behind(cast(User, request.user), consortium_id)
        return Response(status=204)


class OneConsortium(ConsortiumApiView):
    @extend_schema(responses=shapes.ConsortiumSeat)
    def get(self, request: Request, consortium_id: int) -> Response:
        return Response(shapes.ConsortiumSeat(self.seat.member).data)

    @extend_schema(request=shapes.ConsortiumChange, responses=shapes.ConsortiumSeat)
    def patch(self, request: Request, consortium_id: int) -> Response:
        membership.describe_consortium(self.seat, **checked(shapes.ConsortiumChange, request.data))
        return self.get(request, consortium_id)


class Members(ConsortiumApiView):
    @extend_schema(responses=shapes.ConsortiumMember(many=True))
    def get(self, request: Request, consortium_id: int) -> Response:
        """Coordinators see every name. Others see the coordinators and themselves."""
        members = membership.members_seen_from(self.seat)
        return Response(shapes.ConsortiumMember(members, many=True).data)


class OneMember(ConsortiumApiView):
    write_standing = "owner"

    @extend_schema(request=shapes.ConsortiumMember, responses=shapes.ConsortiumMember)
    def put(self, request: Request, consortium_id: int, member_id: int) -> Response:
        member = get_object_or_404(membership.members_seen_from(self.seat), pk=member_id)
        given = checked(shapes.ConsortiumMember, request.data)
        membership.set_coordinator(self.seat, member, **given)
        return Response(shapes.ConsortiumMember(member).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, consortium_id: int, member_id: int) -> Response:
        """Leaves, or removes another laboratory."""
        member = get_object_or_404(membership.members_seen_from(self.seat), pk=member_id)
        membership.end_membership(self.seat, member)
        return Response(status=204)


class Links(ConsortiumApiView):
    read_standing = "coordinator"

    @extend_schema(responses=shapes.ConsortiumLink(many=True))
    def get(self, request: Request, consortium_id: int) -> Response:
        return Response(
            shapes.ConsortiumLink(membership.open_links(self.consortium), many=True).data
        )

    @extend_schema(request=shapes.ConsortiumLink, responses={201: shapes.ConsortiumLink})
    def post(self, request: Request, consortium_id: int) -> Response:
        link, secret = membership.make_link(
            self.seat, **checked(shapes.ConsortiumLink, request.data)
        )
        address = membership.link_address(secret)
        return Response({**shapes.ConsortiumLink(link).data, "address": address}, 201)


class OneLink(ConsortiumApiView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, consortium_id: int, link_id: int) -> Response:
        get_object_or_404(self.consortium.links, pk=link_id).delete()
        return Response(status=204)
