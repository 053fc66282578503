"""Invitation links. Only a digest is stored, so a link is shown once.

The inviter sees the link, so it proves nothing about who opens it. It therefore never opens an
existing account: that account's holder signs in first.
"""

import secrets
from dataclasses import dataclass
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from roadqa.accounts import guards, identities, mail
from roadqa.accounts.identities import Identity
from roadqa.accounts.models import (
    Invitation,
    Organisation,
    OrganisationInvitation,
    User,
    digest,
    invitation_kinds,
)
from roadqa.accounts.organisations import create_organisation
from roadqa.accounts.users import create_account
from workers.refusals import Refusal

LIFE = timedelta(days=7)


@dataclass(frozen=True)
class Issued:
    invitation: Invitation
    link: str
    emailed: bool


def invite_member(
    organisation: Organisation, inviter: User, email: str, is_owner: bool = False
) -> Issued:
    email = email.lower()
    if organisation.memberships.filter(user__email=email).exists():
        raise ValidationError({"email": f"{email} is already a member."})
    invitation = OrganisationInvitation(
        organisation=organisation, invited_by=inviter, email=email, is_owner=is_owner
    )
    return issue(invitation, organisation=organisation)


def issue(invitation: Invitation, **same_place: object) -> Issued:
    """Replaces earlier links that invite the address to the same place."""
    guards.INVITATIONS.count(invitation.invited_by_id)
    secret = secrets.token_urlsafe(32)
    invitation.secret_digest = digest(secret)
    invitation.expires_at = timezone.now() + LIFE
    with transaction.atomic():
        type(invitation).objects.filter(email=invitation.email, **same_place).close()
        invitation.save()
    link = mail.public_link(reverse(invitation.URL_NAME, args=[secret]))
    context = {"invitation": invitation, "link": link, "days": LIFE.days}
    subject = "You are invited to RoadQA"
    emailed = mail.send("accounts/mail/invitation.txt", invitation.email, subject, context)
    return Issued(invitation, link, emailed)


def find(kind: type[Invitation], secret: str) -> Invitation | None:
    return kind.objects.open().filter(secret_digest=digest(secret)).first()


def open_for(email: str, by_link: str) -> Invitation | None:
    """Of those made to an address, the one whose link was followed, or else the latest."""
    followed = digest(by_link.rstrip("/").rpartition("/")[2])
    found = [
        each for kind in invitation_kinds() for each in kind.objects.open().filter(email=email)
    ]
    return max(found, key=lambda it: (it.secret_digest == followed, it.created_at), default=None)


def revoke(invitation: Invitation) -> None:
    type(invitation).objects.filter(pk=invitation.pk).close()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    if user.email != invitation.email:
        raise Refusal("other_address", f"Sign in as {invitation.email} to accept this invitation.")
    _spend(invitation)
    invitation.grant(user)


@transaction.atomic
def accept_as_newcomer(
    invitation: Invitation,
    *,
    name: str,
    password: str | None = None,
    identity: Identity | None = None,
    organisation: str = "",
    kind: str = "",
) -> User:
    _spend(invitation)
    user = create_account(invitation.email, password, name=name, invited_by=invitation.invited_by)
    if identity:
        identities.link(user, identity)
    if organisation:
        create_organisation(organisation, kind, owner=user)
    invitation.grant(user)
    return user


def _spend(invitation: Invitation) -> None:
    """Of two requests that race, only one closes the row."""
    row = type(invitation).objects.filter(pk=invitation.pk)
    if not (row.open().exists() and row.close()):
        raise Refusal("invitation_closed", "This invitation is no longer open. Ask for a new one.")
