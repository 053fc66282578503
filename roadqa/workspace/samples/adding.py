"""Adding a sample project. It gets an organisation of its own, to keep it out of real ones."""

import secrets
from dataclasses import dataclass
from itertools import count

from django.core.exceptions import PermissionDenied
from django.db import transaction

from roadqa.accounts.models import Installation, Organisation, User
from roadqa.accounts.organisations import create_organisation, first_free_name
from roadqa.accounts.tokens import issue_token
from roadqa.accounts.users import create_account
from roadqa.jobs.queue import enqueue
from roadqa.projects.models import Project, Role
from roadqa.results.models import OwnQuantity
from roadqa.workspace.samples import scene
from roadqa.workspace.samples.parts import PARTS

# Reserved, so that no mail can ever reach it.
SAMPLE_DOMAIN = "sample.invalid"
DESCRIPTION = (
    "Generated data: 1.8 km of imaginary road with three surfaces. The surface dressing has "
    "flushed in lane R1 near 1+500, where both texture and friction drop."
)


@dataclass(frozen=True)
class SampleUser:
    role: str
    email: str
    password: str
    token: str


@transaction.atomic
def sample_for(user: User) -> Project:
    """The sample that the user manages, which is added if there is none."""
    if not user.memberships.exists():
        raise PermissionDenied("Only members of an organisation can add a sample project.")
    Installation.lock()
    own = Project.objects.filter(is_sample=True, roles__user=user, roles__role=Role.MANAGER)
    return own.first() or _add_project(_new_organisation(), {Role.MANAGER: user})


@transaction.atomic
def sample_with_users() -> tuple[Project, list[SampleUser]]:
    """None of them is an administrator, so the first administrator's link stays as it was."""
    Installation.lock()
    organisation = _new_organisation()
    made = {role: _new_user(organisation, role) for role in reversed(Role)}
    project = _add_project(organisation, {role: user for role, (user, _) in made.items()})
    return project, [credentials for _, credentials in made.values()]


def _new_organisation() -> Organisation:
    name = first_free_name(f"Sample agency {number}".removesuffix(" 1") for number in count(1))
    return create_organisation(name, Organisation.Kind.AGENCY)


def _new_user(organisation: Organisation, role: Role) -> tuple[User, SampleUser]:
    email, password = f"{role}-{secrets.token_hex(4)}@{SAMPLE_DOMAIN}", secrets.token_hex(16)
    user = create_account(email, password, name=f"Sample {role}")
    organisation.memberships.create(user=user, is_owner=role == Role.MANAGER)
    return user, SampleUser(role.value, email, password, issue_token(user, "Sample"))


def _add_project(organisation: Organisation, people: dict[Role, User]) -> Project:
    project = organisation.projects.create(
        name="Sample project", description=DESCRIPTION, is_sample=True
    )
    for role, user in people.items():
        project.roles.create(user=user, role=role)
    for each in scene.SURFACES:
        project.mixes.create(
            name=each.mix,
            kind=each.kind,
            nominal_size_mm=each.nominal_size_mm,
            laid_on=each.laid_on,
        )
    OwnQuantity.objects.create(organisation=organisation, key="iri", label="IRI", unit="m/km")
    for part in PARTS.values():
        enqueue(
            "sample",
            project,
            {"part": part.module},
            label=part.label,
            queue=part.queue,
            user=people[Role.MANAGER],
        )
    return project
