"""The API with which a round is planned and run."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from roadqa.interlab.access import ConsortiumApiView
from roadqa.interlab.models import Round, RoundItem
from roadqa.interlab.rounds import comparisons, files, finding, links, planning, running
from roadqa.interlab.rounds.api import shapes
from roadqa.interlab.rounds.api.figures import homogeneity_figures, round_figures
from roadqa.interlab.rounds.api.shapes import RoundItemSerializer, RoundSerializer
from roadqa.interlab.rounds.roster import roster_of
from roadqa.ui.serializers import valid_data

NO_CONTENT = {204: None}


class RoundView(ConsortiumApiView):
    def round(self) -> Round:
        return finding.find_round(self.seat, self.kwargs["round_id"])

    def item(self) -> RoundItem:
        return finding.find_item(self.seat, self.kwargs["round_id"], self.kwargs["item_id"])

    def given(self, shape: type[Serializer[Any]], partial: bool = False) -> dict[str, Any]:
        return valid_data(shape(data=self.request.data, partial=partial))

    def get_serializer_context(self) -> dict[str, Any]:
        return {"can_coordinate": hasattr(self, "seat") and self.seat.can_coordinate}

    def shown(self, shape: type[Serializer[Any]], it: Any, status: int = 200) -> Response:
        context = self.get_serializer_context()
        return Response(shape(it, many=isinstance(it, list), context=context).data, status)


class CoordinatorView(RoundView):
    read_standing = "coordinator"


class Rounds(RoundView, generics.ListAPIView[Round]):
    serializer_class = RoundSerializer
    queryset = Round.objects.none()
    filter_backends = []

    def get_queryset(self) -> QuerySet[Round]:
        return finding.rounds_seen_from(self.seat).prefetch_related("items")

    @extend_schema(responses={201: RoundSerializer})
    def post(self, request: Request, **ids: int) -> Response:
        round = running.draft_round(self.consortium, self.given(RoundSerializer))
        return self.shown(RoundSerializer, round, 201)


class OneRound(RoundView):
    serializer_class = RoundSerializer

    def get(self, request: Request, **ids: int) -> Response:
        return self.shown(RoundSerializer, self.round())

    def patch(self, request: Request, **ids: int) -> Response:
        running.change_round(self.round(), self.seat.user, self.given(RoundSerializer, True))
        return self.get(request)

    def delete(self, request: Request, **ids: int) -> Response:
        """Only a draft."""
        running.delete_draft(self.round())
        return Response(status=204)


class Opening(RoundView):
    @extend_schema(request=None, responses=RoundSerializer)
    def post(self, request: Request, **ids: int) -> Response:
        """Freezes the samples and the fixed values."""
        running.open_round(self.round(), self.seat.user)
        return self.shown(RoundSerializer, self.round())


class Closing(RoundView):
    @extend_schema(request=None, responses=RoundSerializer)
    def post(self, request: Request, **ids: int) -> Response:
        """For good: a round cannot be reopened."""
        running.close_round(self.round(), self.seat.user)
        return self.shown(RoundSerializer, self.round())


class Items(RoundView):
    @extend_schema(request=RoundItemSerializer, responses={201: RoundItemSerializer})
    def post(self, request: Request, **ids: int) -> Response:
        item = planning.save_item(self.round(), self.given(RoundItemSerializer))
        return self.shown(RoundItemSerializer, item, 201)


class OneItem(RoundView):
    serializer_class = RoundItemSerializer

    def patch(self, request: Request, **ids: int) -> Response:
        item = self.item()
        planning.save_item(item.round, self.given(RoundItemSerializer, True), item)
        return self.shown(RoundItemSerializer, item)

    def delete(self, request: Request, **ids: int) -> Response:
        planning.remove_item(self.item())
        return Response(status=204)


class Homogeneity(CoordinatorView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, **ids: int) -> Response:
        item = self.item()
        check = homogeneity_figures(comparisons.homogeneity_now(item))
        return Response({"results": item.homogeneity, "check": check})

    @extend_schema(request=shapes.RoundPairsSerializer, responses=OpenApiTypes.OBJECT)
    def put(self, request: Request, **ids: int) -> Response:
        pairs = self.given(shapes.RoundPairsSerializer)["results"]
        planning.set_homogeneity(self.item(), self.seat.user, pairs)
        return self.get(request)


class Photos(RoundView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=shapes.RoundPhotoSerializer, responses={202: shapes.RoundFileSerializer})
    def post(self, request: Request, **ids: int) -> Response:
        """Once a job has cleaned the photo, it is an item of its own."""
        photo = self.given(shapes.RoundPhotoSerializer)["file"]
        [file] = files.add_photos(self.seat, self.item(), [photo])
        return self.shown(shapes.RoundFileSerializer, file, 202)


class Files(CoordinatorView):
    parser_classes = [MultiPartParser]

    @extend_schema(responses=shapes.RoundFileSerializer(many=True))
    def get(self, request: Request, **ids: int) -> Response:
        """What became of the photos or sheets that you sent."""
        sent = files.files_sent_by(self.round(), self.seat.user)
        return self.shown(shapes.RoundFileSerializer, sent)

    @extend_schema(request=shapes.RoundSheetSerializer, responses={202: shapes.RoundFileSerializer})
    def post(self, request: Request, **ids: int) -> Response:
        """Imports a returned sheet."""
        given = self.given(shapes.RoundSheetSerializer)
        file = files.import_sheet(self.seat, self.round(), given["laboratory"], given["file"])
        return self.shown(shapes.RoundFileSerializer, file, 202)


class Laboratories(CoordinatorView):
    @extend_schema(responses=shapes.RoundLaboratorySerializer(many=True))
    def get(self, request: Request, **ids: int) -> Response:
        return self.shown(shapes.RoundLaboratorySerializer, roster_of(self.round()))

    @extend_schema(
        request=shapes.RoundGuestSerializer, responses={201: shapes.RoundGuestSerializer}
    )
    def post(self, request: Request, **ids: int) -> Response:
        """Invites a laboratory that has no account."""
        name = self.given(shapes.RoundGuestSerializer)["name"]
        guest, link = links.invite_guest(self.round(), self.seat.user, name)
        return Response({"id": guest.pk, "name": name, "link": link}, 201)


class GuestLink(CoordinatorView):
    @extend_schema(request=None, responses=shapes.RoundGuestSerializer)
    def post(self, request: Request, round_id: int, guest_id: int, **ids: int) -> Response:
        """Makes a new link in place of the old."""
        guest = finding.find_guest(self.seat, round_id, guest_id)
        link = links.issue_link(guest, self.seat.user)
        return Response({"id": guest.pk, "name": guest.guest_name, "link": link})

    @extend_schema(responses=NO_CONTENT)
    def delete(self, request: Request, round_id: int, guest_id: int, **ids: int) -> Response:
        links.revoke_link(finding.find_guest(self.seat, round_id, guest_id), self.seat.user)
        return Response(status=204)


class Exclusions(CoordinatorView):
    @extend_schema(request=shapes.RoundExclusionSerializer, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, **ids: int) -> Response:
        """Answers with the round's report, worked out again."""
        round, given = self.round(), self.given(shapes.RoundExclusionSerializer)
        running.set_exclusion(round, self.seat.user, given.pop("item"), **given)
        return Response(round_figures(round))


class Acts(CoordinatorView):
    @extend_schema(responses=shapes.RoundActSerializer(many=True))
    def get(self, request: Request, **ids: int) -> Response:
        acts = self.round().acts.select_related("made_by")
        return self.shown(shapes.RoundActSerializer, list(acts))
