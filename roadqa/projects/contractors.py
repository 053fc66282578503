"""The people who build a project's road, as against those who accept it."""

from django.db.models import QuerySet

from roadqa.accounts.models import Organisation, User
from roadqa.projects.models import Project


def contractors_of(project: Project) -> QuerySet[User]:
    """Those with a role who belong to a contractor, and not to the project's own organisation."""
    builders = User.objects.filter(
        pk__in=project.roles.values("user"),
        memberships__organisation__kind=Organisation.Kind.CONTRACTOR,
    )
    return builders.exclude(memberships__organisation=project.organisation_id).distinct()
