"""Founding a consortium, and who is in it."""

import secrets
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from roadqa.accounts.mail import public_link
from roadqa.accounts.models import Organisation, User, digest
from roadqa.interlab.access import Seat
from roadqa.interlab.models import Consortium, JoiningLink, Member
from roadqa.interlab.models.consortium import random_code
from workers.refusals import Refusal

LINK_LIFE = timedelta(days=30)


@transaction.atomic
def found_consortium(
    user: User, organisation: Organisation, name: str, description: str = ""
) -> Member:
    _require_owner(user, organisation)
    consortium = Consortium.objects.create(name=name, description=description)
    return admit(consortium, organisation, is_coordinator=True)


def describe_consortium(seat: Seat, **fields: str) -> None:
    seat.require("coordinator")
    for name, value in fields.items():
        setattr(seat.consortium, name, value)
    seat.consortium.save(update_fields=list(fields))


def admit(
    consortium: Consortium, organisation: Organisation, is_coordinator: bool = False
) -> Member:
    """A laboratory that comes back has its old code, and what it left in the pool."""
    taken = set(consortium.members.values_list("code", flat=True))
    code = next(code for code in iter(random_code, None) if code not in taken)
    seat = {"left_at": None, "is_coordinator": is_coordinator}
    return consortium.members.update_or_create(
        organisation=organisation, defaults=seat, create_defaults=seat | {"code": code}
    )[0]


def make_link(seat: Seat, made_for: str = "") -> tuple[JoiningLink, str]:
    """The secret is not kept, so it can be shown only now."""
    seat.require("coordinator")
    if seat.consortium.is_sample:
        raise Refusal("sample", "A sample consortium takes no members. Start one of your own.")
    secret = secrets.token_urlsafe(24)
    link = seat.consortium.links.create(
        made_for=made_for,
        secret_digest=digest(secret),
        made_by=seat.user,
        expires_at=timezone.now() + LINK_LIFE,
    )
    return link, secret


def open_links(consortium: Consortium) -> QuerySet[JoiningLink]:
    coordinating = consortium.members.active().filter(
        is_coordinator=True, organisation__memberships__is_owner=True
    )
    return consortium.links.filter(
        expires_at__gt=timezone.now(),
        made_by__is_active=True,
        made_by__in=coordinating.values("organisation__memberships__user"),
    )


def link_with(secret: str) -> JoiningLink | None:
    link = JoiningLink.objects.filter(secret_digest=digest(secret)).first()
    return link and open_links(link.consortium).filter(pk=link.pk).first()


@transaction.atomic
def join(user: User, organisation: Organisation, link: JoiningLink) -> Member:
    _require_owner(user, organisation)
    if link.consortium.members.active().filter(organisation=organisation).exists():
        raise Refusal("already_member", f"{organisation} is already in {link.consortium}.")
    if not JoiningLink.objects.filter(pk=link.pk).delete()[0]:
        raise Refusal("link_used", "This link has been used. Ask the coordinator for another.")
    return admit(link.consortium, organisation)


def members_seen_from(seat: Seat) -> QuerySet[Member]:
    """The fewer names a laboratory knows, the less it can tell from a code by elimination."""
    members = seat.consortium.members.active().select_related("organisation")
    if seat.member.is_coordinator:
        return members
    return members.filter(is_coordinator=True) | members.filter(pk=seat.member.pk)


@transaction.atomic
def set_coordinator(seat: Seat, member: Member, is_coordinator: bool) -> None:
    seat.require("coordinator")
    if not is_coordinator:
        _check_a_coordinator_remains(member)
    member.is_coordinator = is_coordinator
    member.save(update_fields=["is_coordinator"])


@transaction.atomic
def end_membership(seat: Seat, member: Member) -> None:
    """Its records stay: were they to go at that moment, they would show whose they had been."""
    seat.require("owner" if member == seat.member else "coordinator")
    if seat.consortium.members.active().exclude(pk=member.pk).exists():
        _check_a_coordinator_remains(member)
    member.left_at, member.is_coordinator = timezone.now(), False
    member.save(update_fields=["left_at", "is_coordinator"])


def _check_a_coordinator_remains(member: Member) -> None:
    member.consortium.revise()
    others = member.consortium.members.active().exclude(pk=member.pk)
    if not others.filter(is_coordinator=True).exists():
        raise Refusal(
            "last_coordinator",
            f"{member} is the only coordinator. Make another laboratory a coordinator first.",
        )


def _require_owner(user: User, organisation: Organisation) -> None:
    if not Organisation.objects.owned_by(user).filter(pk=organisation.pk).exists():
        raise PermissionDenied("Only an owner of a laboratory can do this for it.")


def link_address(secret: str) -> str:
    return public_link(reverse("consortium-join", args=[secret]))
