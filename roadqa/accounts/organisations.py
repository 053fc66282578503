"""Organisations and their members."""

import unicodedata
from collections.abc import Iterable

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from roadqa.accounts.locking import lock_organisation
from roadqa.accounts.models import Installation, Membership, Organisation, User
from roadqa.web.logs import audit
from workers.refusals import Refusal


def can_manage(user: User, organisation: Organisation) -> bool:
    owners = organisation.memberships.filter(is_owner=True)
    return user.is_administrator or owners.filter(user=user).exists()


def enter(user: User, organisation_id: int, *, to_manage: bool) -> Organisation:
    """A 404 for outsiders, and a 403 for members who try what only owners may."""
    organisation = get_object_or_404(Organisation.objects.visible(user), pk=organisation_id)
    if to_manage and not can_manage(user, organisation):
        raise PermissionDenied(f"Only an owner of {organisation} can do this.")
    return organisation


def members_of(organisation: Organisation) -> QuerySet[Membership]:
    return organisation.memberships.select_related("user").order_by("-is_owner", "user__name", "pk")


@transaction.atomic
def create_organisation(name: str, kind: str, owner: User | None = None) -> Organisation:
    _check_name_is_free(name, Organisation.objects.all())
    organisation = Organisation.objects.create(name=name, kind=kind)
    audit("organisation_created", organisation_id=organisation.pk)
    if owner:
        organisation.memberships.create(user=owner, is_owner=True)
    return organisation


@transaction.atomic
def edit_organisation(organisation: Organisation, name: str = "", kind: str = "") -> None:
    if name and name != organisation.name:
        _check_name_is_free(name, Organisation.objects.exclude(pk=organisation.pk))
    organisation.name = name or organisation.name
    organisation.kind = kind or organisation.kind
    organisation.save()


@transaction.atomic
def set_owner(membership: Membership, is_owner: bool) -> None:
    if not is_owner:
        _check_an_owner_remains(membership)
    membership.is_owner = is_owner
    membership.save(update_fields=["is_owner"])
    ids = {"person_id": membership.user_id, "organisation_id": membership.organisation_id}
    audit("owner_set", **ids, is_owner=is_owner)


@transaction.atomic
def remove_member(membership: Membership) -> None:
    """Their roles in the organisation's projects end too, and any links that they still hold."""
    _check_an_owner_remains(membership)
    organisation, user = membership.organisation, membership.user
    has_owner = organisation.memberships.filter(is_owner=True, user__is_active=True).exists()
    for project in organisation.projects.all():
        managers = project.roles.filter(role="manager", user__is_active=True)
        if not has_owner and [role.user_id for role in managers] == [user.pk]:
            raise Refusal(
                "last_manager",
                f"{user} is the only manager of {project}. Make someone else a manager first.",
            )
        project.roles.filter(user=user).delete()
        project.invitations.filter(email=user.email).close()
    organisation.invitations.filter(email=user.email).close()
    membership.delete()
    audit("member_removed", person_id=user.pk, organisation_id=organisation.pk)


def _check_an_owner_remains(leaving: Membership) -> None:
    organisation = lock_organisation(leaving.organisation_id)
    owners = organisation.memberships.filter(is_owner=True)
    others = owners.filter(user__is_active=True).exclude(pk=leaving.pk)
    if owners.filter(pk=leaving.pk).exists() and not others.exists():
        raise Refusal(
            "last_owner",
            f"{leaving.user} is the only owner of {organisation}. Make another owner first.",
        )


def _check_name_is_free(name: str, others: QuerySet[Organisation]) -> None:
    """Managers trust a person by their organisation's name, so no two may read alike."""
    Installation.lock()
    for taken in others.values_list("name", flat=True):
        if letters_of(taken) == letters_of(name):
            raise Refusal(
                "name_taken",
                f"{taken} is already here. To join it, ask one of its owners for an invitation.",
            )


def first_free_name(names: Iterable[str]) -> str:
    taken = set(map(letters_of, Organisation.objects.values_list("name", flat=True)))
    return next(name for name in names if letters_of(name) not in taken)


def letters_of(name: str) -> str:
    """Without letter case, spacing, punctuation or invisible characters."""
    letters = unicodedata.normalize("NFKC", name).casefold()
    return "".join(sign for sign in letters if unicodedata.category(sign)[0] in "LMN")
