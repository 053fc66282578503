"""Who may do what in a consortium, and the two doors that pages and the API come through.

What may not be seen is a 404. What may be seen but not changed is a 403.
"""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, Literal, cast

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.views import APIView

from roadqa.accounts.models import User
from roadqa.interlab.models import Consortium, Member
from roadqa.projects.access import Page
from roadqa.projects.models import Project, Role

# Anyone in the laboratory; one of its owners; an owner of a coordinating laboratory.
Standing = Literal["member", "owner", "coordinator"]
ACTING_FOR = "laboratory"


class Seat:
    """One person, acting for one laboratory in one consortium."""

    def __init__(self, user: User, member: Member, choices: list[Member] | None = None):
        self.user = user
        self.member = member
        self.consortium = member.consortium
        self.organisation = member.organisation
        # Every laboratory here that the person could act for.
        self.choices = choices or [member]

    @cached_property
    def is_owner(self) -> bool:
        return self.organisation.memberships.filter(user=self.user, is_owner=True).exists()

    @property
    def can_coordinate(self) -> bool:
        return self.member.is_coordinator and self.is_owner

    def projects(self, least: Role = Role.VIEWER) -> list[Project]:
        """The laboratory's own, in which the person has that role. Samples keep to samples."""
        own = self.organisation.projects.filter(is_sample=self.consortium.is_sample)
        if self.is_owner:
            return list(own)
        enough = Role.values[Role.values.index(least) :]
        return list(own.filter(roles__user=self.user, roles__role__in=enough))

    def require(self, least: Standing) -> None:
        if least == "coordinator" and not self.can_coordinate:
            raise PermissionDenied("Only an owner of a coordinating laboratory can do this.")
        if least == "owner" and not self.is_owner:
            raise PermissionDenied(f"Only an owner of {self.organisation} can do this.")


class ConsortiumRequest(HttpRequest):
    user: User
    seat: Seat


def enter(
    user: User, consortium_id: int, least: Standing, acting_for: str = "", usual: str = ""
) -> Seat:
    """Both are organisations' ids. `acting_for` must be one of theirs; `usual` need not be."""
    theirs = Member.objects.of(user).filter(consortium=consortium_id)
    choices = list(theirs.select_related("consortium", "organisation").order_by("pk"))
    by_id = {str(member.organisation_id): member for member in choices}
    if not choices or (acting_for and acting_for not in by_id):
        raise Http404("No such consortium.")
    seat = Seat(user, by_id.get(acting_for or usual, choices[0]), choices)
    seat.require(least)
    return seat


def consortium_page(
    read: Standing = "member", write: Standing = "coordinator"
) -> Callable[[Page], Page]:
    """Turns the URL's `consortium_id` into the view's `seat`, and sets `request.seat`."""

    def decorate(view: Page) -> Page:
        @wraps(view)
        def page(request: ConsortiumRequest, consortium_id: int, **kwargs: Any) -> HttpResponseBase:
            least = read if request.method in SAFE_METHODS else write
            remembered = f"{ACTING_FOR}-{consortium_id}"
            asked, usual = request.GET.get(ACTING_FOR, ""), request.session.get(remembered, "")
            request.seat = enter(request.user, consortium_id, least, asked, usual)
            if asked:
                request.session[remembered] = asked
            return view(request, request.seat, **kwargs)

        return page

    return decorate


class ConsortiumApiView(APIView):
    """Base for API views under interlab/<consortium_id>/. Put it first among the bases."""

    read_standing: Standing = "member"
    write_standing: Standing = "coordinator"
    seat: Seat

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        least = self.read_standing if request.method in SAFE_METHODS else self.write_standing
        asked = request.query_params.get(ACTING_FOR, "")
        self.seat = enter(cast(User, request.user), kwargs["consortium_id"], least, asked)

    @property
    def consortium(self) -> Consortium:
        return self.seat.consortium
