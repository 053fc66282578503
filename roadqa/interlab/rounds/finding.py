"""The ids in an address, looked up among what a laboratory may see."""

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from roadqa.interlab.access import Seat
from roadqa.interlab.models import Participant, Round, RoundItem


def rounds_seen_from(seat: Seat) -> QuerySet[Round]:
    rounds = seat.consortium.rounds.all()
    return rounds if seat.can_coordinate else rounds.exclude(state=Round.State.DRAFT)


def find_round(seat: Seat, round_id: int) -> Round:
    return get_object_or_404(rounds_seen_from(seat), pk=round_id)


def closed(round: Round) -> Round:
    if not round.is_closed:
        raise Http404("There are no reports until the round closes.")
    return round


def find_item(seat: Seat, round_id: int, item_id: int) -> RoundItem:
    return get_object_or_404(find_round(seat, round_id).items, pk=item_id)


def find_guest(seat: Seat, round_id: int, guest_id: int) -> Participant:
    guests = find_round(seat, round_id).participants.exclude(guest_key="")
    return get_object_or_404(guests, pk=guest_id)
