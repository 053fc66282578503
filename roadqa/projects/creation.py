"""Starting a project, and changing what it was started with."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction

from roadqa.accounts.models import Organisation, User
from roadqa.projects.announcing import settings_changed
from roadqa.projects.models import Project, ProjectRole, Role


@transaction.atomic
def create_project(organisation: Organisation, user: User, **fields: Any) -> Project:
    """Any member of the organisation may, and becomes the project's manager."""
    if not organisation.memberships.filter(user=user).exists():
        raise PermissionDenied(f"Only members of {organisation} can start its projects.")
    project = Project(organisation=organisation, **fields)
    project.full_clean()
    project.save()
    ProjectRole.objects.create(project=project, user=user, role=Role.MANAGER)
    return project


def edit_project(project: Project, **fields: Any) -> None:
    for name, value in fields.items():
        setattr(project, name, value)
    project.full_clean()
    project.save(update_fields=list(fields))
    settings_changed(project.pk)
