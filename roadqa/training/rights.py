"""Who may work on an organisation's models, and whose data they may see."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet

from roadqa.projects.access import Access, is_member
from roadqa.projects.models import Project


def why_not_manage_models(access: Access) -> str:
    """Empty for someone who may train, promote, export, import and validate."""
    project, organisation = access.project, access.project.organisation
    if project.is_sample and organisation.projects.filter(is_sample=False).exists():
        return f"{organisation} has real projects. Work on its models from one of those."
    # A sample has an organisation of its own, to which its manager need not belong.
    if access.can_manage and (project.is_sample or is_member(project, access.user)):
        return ""
    return f"Only a manager who is a member of {organisation} can work on its models."


def can_manage_models(access: Access) -> bool:
    return not why_not_manage_models(access)


def require_model_manager(access: Access) -> None:
    if reason := why_not_manage_models(access):
        raise PermissionDenied(reason)


def visible_projects(access: Access) -> QuerySet[Project]:
    """Those of the project's organisation that this person may see."""
    return Project.objects.visible(access.user).filter(organisation=access.project.organisation_id)


def hidden_project_ids(access: Access) -> set[int]:
    """The organisation's other projects."""
    others = access.project.organisation.projects.exclude(pk__in=visible_projects(access))
    return set(others.values_list("pk", flat=True))
