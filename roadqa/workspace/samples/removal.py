"""Removing a sample, with the organisation and accounts that were made for it."""

from django.db import transaction

from roadqa.accounts.models import Installation, Organisation, User
from roadqa.interlab.tidying import remove_sample_consortia
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project
from roadqa.results.models import Analysis, Change, Test
from roadqa.workspace.closing.acts import discard
from roadqa.workspace.samples.adding import SAMPLE_DOMAIN
from workers.refusals import Refusal


@transaction.atomic
def remove_sample(project: Project) -> None:
    """Whatever has since been put to use outside the sample is kept."""
    if not project.is_sample:
        raise Refusal("not_a_sample", f"{project} is not a sample, so it cannot be removed.")
    Installation.lock()
    organisation = project.organisation
    lock_project(project.pk)
    remove_sample_consortia(project)
    discard(project)
    if not organisation.projects.exists():
        _remove_organisation(organisation)


def _remove_organisation(organisation: Organisation) -> None:
    members = list(User.objects.filter(memberships__organisation=organisation))
    has_tests = Test.objects.filter(organisation=organisation).exists()
    if not has_tests and all(map(_is_only_a_sample, members)):
        User.objects.filter(pk__in=[user.pk for user in members]).delete()
        organisation.delete()


def _is_only_a_sample(user: User) -> bool:
    return user.email.endswith(f"@{SAMPLE_DOMAIN}") and not (
        user.is_administrator
        or user.project_roles.exists()
        or user.memberships.count() > 1
        or Analysis.objects.filter(created_by=user).exists()
        or Change.objects.filter(made_by=user).exists()
    )
