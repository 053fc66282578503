"""Giving, changing and ending roles in a project."""

from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import transaction

from roadqa.accounts import invitations
from roadqa.accounts.models import Organisation, User
from roadqa.accounts.organisations import letters_of
from roadqa.accounts.users import account_of
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project, ProjectInvitation, ProjectRole, Role
from workers.refusals import Refusal


@dataclass(frozen=True)
class Holder:
    user: User
    role: str
    # An owner of the project's organisation is its manager, whatever role they were given.
    is_owner: bool = False


class Unconfirmed(Refusal):
    """Any owner can open an account under any free address, and wait for it to be given a role."""

    def __init__(self, person: User):
        names = [organisation.name for organisation in person.organisations]
        inviter = f", invited by {person.invited_by.email}" if person.invited_by else ""
        super().__init__(
            "confirm_organisation",
            f"{person.email} is the account of {person.name}, of "
            f"{' and '.join(names) or 'no organisation'}{inviter}. If that is who you mean, "
            "send it again with their_organisation as suggested.",
            {"their_organisation": names[0] if names else ""},
        )
        self.person = person


def holders(project: Project) -> list[Holder]:
    people = User.objects.prefetch_related("memberships__organisation").order_by("name", "pk")
    given = dict(project.roles.values_list("user", "role"))
    owners = people.filter(pk__in=_owners(project))
    others = people.filter(pk__in=project.roles.values("user")).exclude(pk__in=_owners(project))
    by_rank = sorted(others, key=lambda user: -Role.values.index(given[user.pk]))
    return [
        *(Holder(user, Role.MANAGER, is_owner=True) for user in owners),
        *(Holder(user, given[user.pk]) for user in by_rank),
    ]


def give_role(
    project: Project, email: str, role: str, their_organisation: str | None = None
) -> Holder:
    """For someone outside the project's organisation, the giver must name the one they are in."""
    person = account_of(email)
    if person is None:
        raise Refusal("no_account", f"{email} has no account. Invite them to the project instead.")
    _check_can_be_given_a_role(project, person)
    if not _is_expected(project, person, their_organisation):
        raise Unconfirmed(person)
    with transaction.atomic():
        project.invitations.filter(email=person.email).close()
        project.roles.update_or_create(user=person, defaults={"role": role})
    return Holder(person, role)


def invite(
    project: Project, inviter: User, email: str, role: str, organisation: Organisation | None = None
) -> invitations.Issued:
    if person := account_of(email):
        _check_can_be_given_a_role(project, person)
    if organisation and organisation not in Organisation.objects.owned_by(inviter):
        raise ValidationError({"organisation": "You can invite only into one that you own."})
    invitation = ProjectInvitation(
        project=project,
        invited_by=inviter,
        email=email.lower(),
        role=role,
        organisation=organisation,
    )
    return invitations.issue(invitation, project=project)


@transaction.atomic
def change_role(project: Project, person: User, role: str) -> Holder:
    _check_not_an_owner(project, person)
    if role != Role.MANAGER:
        _check_a_manager_remains(project, person)
    project.roles.filter(user=person).update(role=role)
    return Holder(person, role)


@transaction.atomic
def end_role(project: Project, person: User) -> None:
    _check_not_an_owner(project, person)
    _check_a_manager_remains(project, person)
    project.roles.filter(user=person).delete()
    project.invitations.filter(email=person.email).close()


def _owners(project: Project) -> list[int]:
    owning = project.organisation.memberships.filter(is_owner=True)
    return list(owning.values_list("user", flat=True))


def _is_expected(project: Project, person: User, named: str | None) -> bool:
    theirs = person.organisations
    if project.organisation in theirs:
        return True
    names = [letters_of(organisation.name) for organisation in theirs] or [""]
    return named is not None and letters_of(named) in names


def _check_can_be_given_a_role(project: Project, person: User) -> None:
    if not person.is_active:
        raise ValidationError({"email": "This account is disabled. Ask an administrator."})
    if person.pk in _owners(project) or project.roles.filter(user=person).exists():
        raise ValidationError({"email": f"{person} already has a role in this project."})


def _check_not_an_owner(project: Project, person: User) -> None:
    if person.pk in _owners(project):
        raise Refusal(
            "is_owner", f"{person} is an owner of {project.organisation}, so manages its projects."
        )


def _check_a_manager_remains(project: Project, leaving: User) -> None:
    lock_project(project.pk)
    managers = ProjectRole.objects.filter(project=project, role=Role.MANAGER)
    in_charge = [*_owners(project), *managers.exclude(user=leaving).values_list("user", flat=True)]
    others = User.objects.filter(pk__in=in_charge, is_active=True)
    if managers.filter(user=leaving).exists() and not others.exists():
        raise Refusal(
            "last_manager", f"{leaving} is the only manager. Make someone else a manager first."
        )
