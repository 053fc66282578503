"""Starting a project."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction

from roadqa.accounts.models import Organisation, User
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
