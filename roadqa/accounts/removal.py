"""Removing a person from the installation.

The account's row stays, so every test, review and report still points at it and nothing cascades.
"""

from collections.abc import Callable

from allauth.account.models import EmailAddress
from django.db import transaction
from django.utils import timezone

from roadqa.accounts import second_factor
from roadqa.accounts.ending import shut_out
from roadqa.accounts.models import (
    ERASED_DOMAIN,
    Installation,
    Membership,
    Organisation,
    User,
    invitation_kinds,
)
from roadqa.web.logs import audit
from workers.refusals import Refusal

# Called while the person still has their roles.
followers: list[Callable[[User], None]] = []


def obstacles(person: User) -> list[str]:
    """What would be left with nobody in charge, each with its remedy."""
    others = User.objects.filter(is_active=True).exclude(pk=person.pk)
    found = []
    if person.is_administrator and not others.filter(is_administrator=True).exists():
        found.append(f"{person} is the only administrator. Make another first.")
    led = Membership.objects.filter(is_owner=True, user__in=others).values("organisation")
    for owning in person.memberships.filter(is_owner=True).exclude(organisation__in=led):
        body = owning.organisation
        if body.projects.exists() or body.memberships.filter(user__in=others).exists():
            found.append(f"{person} is the only owner of {body}. Make or invite another first.")
    managing = person.project_roles.filter(role="manager").exclude(project__organisation__in=led)
    for role in managing.exclude(
        project__organisation__in=person.memberships.filter(is_owner=True).values("organisation")
    ):
        if not role.project.roles.filter(role="manager", user__in=others).exists():
            found.append(
                f"{person} is the only manager of {role.project}. "
                f"Give {role.project.organisation} an owner first."
            )
    return found


@transaction.atomic
def remove_person(person: User, *, erase: bool = False) -> None:
    Installation.lock()
    # As for any change of owners, so that two who leave together cannot each count on the other.
    list(Organisation.objects.select_for_update(of=["self"]).filter(memberships__user=person))
    person.refresh_from_db()
    if found := obstacles(person):
        raise Refusal("last_in_charge", " ".join(found))
    for follow in followers:
        follow(person)
    shut_out(person)
    second_factor.reset(person)
    person.memberships.all().delete()
    person.project_roles.all().delete()
    for kind in invitation_kinds():
        kind.objects.filter(email=person.email).delete()
    EmailAddress.objects.filter(user=person).delete()
    person.is_active = person.is_administrator = False
    person.removed_at = person.removed_at or timezone.now()
    if erase:
        person.name, person.email = f"Former user {person.pk}", f"{person.pk}@{ERASED_DOMAIN}"
        person.last_login = None
    person.save()
    audit("person_removed", person_id=person.pk, is_erased=erase)
