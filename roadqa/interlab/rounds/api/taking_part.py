"""The API of a laboratory, by its account or its link, and the reports."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from roadqa.interlab.models import Participant
from roadqa.interlab.rounds import files, links, seals, sending
from roadqa.interlab.rounds.analysis import levels_of
from roadqa.interlab.rounds.api import shapes
from roadqa.interlab.rounds.api.coordinating import NO_CONTENT, CoordinatorView, RoundView
from roadqa.interlab.rounds.api.figures import own_figures, round_figures
from roadqa.interlab.rounds.finding import closed
from roadqa.interlab.rounds.own_tests import own_tests
from roadqa.interlab.rounds.reports.own import own_report
from roadqa.interlab.rounds.reports.showing import pdf_response
from roadqa.interlab.rounds.reports.whole import round_report
from roadqa.interlab.rounds.sheets import blank_sheet
from roadqa.ui.api import AnyAccept

RESULTS = shapes.RoundResultSerializer(many=True)
sends_results = extend_schema(request=shapes.RoundSendingSerializer, responses=RESULTS)
gives_figures = extend_schema(responses=OpenApiTypes.OBJECT)
KEY = "The link's key. To send results, and to read their report, add a dot and your own secret."
takes_a_key = extend_schema(parameters=[OpenApiParameter("key", required=True, description=KEY)])


def gives_file(media_type: str) -> Any:
    return extend_schema(responses={(200, media_type): OpenApiTypes.BINARY})


def own_pdf(participant: Participant) -> HttpResponse:
    round = closed(participant.round)
    return pdf_response(own_report(participant), f"round-{round.pk}-private-report")


class MemberView(RoundView):
    write_standing = "member"

    def participant(self) -> Participant:
        return sending.participant_of(self.round(), self.seat.organisation.pk)


class Results(MemberView):
    @extend_schema(responses=RESULTS)
    def get(self, request: Request, **ids: int) -> Response:
        """Your own laboratory's."""
        return self.shown(shapes.RoundResultSerializer, list(sending.standing(self.participant())))

    @sends_results
    def post(self, request: Request, **ids: int) -> Response:
        """Replaces the results of these items, and keeps the rest."""
        entries = shapes.RoundSendingSerializer(data=request.data).entries()
        sending.send_results(self.participant(), self.seat.user, entries, sending.Source.TYPED)
        return self.get(request)

    @extend_schema(responses=NO_CONTENT)
    def delete(self, request: Request, **ids: int) -> Response:
        sending.withdraw_results(self.participant())
        return Response(status=204)


class Tests(MemberView):
    @extend_schema(responses=shapes.RoundTestSerializer(many=True))
    def get(self, request: Request, **ids: int) -> Response:
        """Your newest tests that can be sent for this item."""
        tests = own_tests(self.seat.user, self.seat.organisation.pk, self.item())
        return self.shown(shapes.RoundTestSerializer, tests)


class Photo(AnyAccept, MemberView):
    @gives_file("image/jpeg")
    def get(self, request: Request, item_id: int, **ids: int) -> HttpResponse:
        return files.photo_response(self.round(), item_id)


class Sheet(AnyAccept, MemberView):
    @gives_file("text/csv")
    def get(self, request: Request, **ids: int) -> HttpResponse:
        return blank_sheet(self.round())


class OwnReport(MemberView):
    @gives_figures
    def get(self, request: Request, **ids: int) -> Response:
        closed(self.round())
        return Response(own_figures(self.participant()))


class OwnPdf(AnyAccept, MemberView):
    @gives_file("application/pdf")
    def get(self, request: Request, **ids: int) -> HttpResponse:
        return own_pdf(self.participant())


class Report(CoordinatorView):
    @gives_figures
    def get(self, request: Request, **ids: int) -> Response:
        return Response(round_figures(closed(self.round())))


class ReportPdf(AnyAccept, CoordinatorView):
    @gives_file("application/pdf")
    def get(self, request: Request, **ids: int) -> HttpResponse:
        round = closed(self.round())
        return pdf_response(round_report(round, levels_of(round)), f"round-{round.pk}-report")


class LinkView(AnyAccept, APIView):
    authentication_classes = []
    permission_classes = [AllowAny]
    is_costly = False
    guest: Participant
    secret: str

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        key, address = request.query_params.get("key", ""), request.META["REMOTE_ADDR"]
        self.guest = links.holder_of(key, address, self.is_costly or request.method == "POST")
        self.secret = seals.secret_in(key)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        return links.kept_private(super().finalize_response(request, response, *args, **kwargs))


@takes_a_key
class Link(LinkView):
    @extend_schema(responses=shapes.RoundLinkSerializer)
    def get(self, request: Request) -> Response:
        received = list(sending.standing(self.guest).values_list("item", flat=True))
        shown = {"laboratory": str(self.guest), "round": self.guest.round, "received": received}
        return Response(shapes.RoundLinkSerializer(shown).data)

    @sends_results
    def post(self, request: Request) -> Response:
        """Answers with only what it was sent."""
        entries = shapes.RoundSendingSerializer(data=request.data).entries()
        sent = seals.send_sealed(self.guest, self.secret, entries)
        return Response(shapes.RoundResultSerializer(sent, many=True).data)


@takes_a_key
class LinkPhoto(LinkView):
    @gives_file("image/jpeg")
    def get(self, request: Request, item_id: int) -> HttpResponse:
        return files.photo_response(self.guest.round, item_id)


@takes_a_key
class LinkSheet(LinkView):
    @gives_file("text/csv")
    def get(self, request: Request) -> HttpResponse:
        return blank_sheet(self.guest.round, str(self.guest))


@takes_a_key
class LinkReport(LinkView):
    @gives_figures
    def get(self, request: Request) -> Response:
        closed(self.guest.round)
        return Response(own_figures(seals.unsealed(self.guest, self.secret)))


@takes_a_key
class LinkPdf(LinkView):
    is_costly = True

    @gives_file("application/pdf")
    def get(self, request: Request) -> HttpResponse:
        return own_pdf(seals.unsealed(self.guest, self.secret))
