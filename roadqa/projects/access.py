"""Who may do what in a project, and the two doors that pages and the API come through.

What may not be seen is a 404. What may be seen but not changed is a 403.
"""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, cast

from django.core.exceptions import PermissionDenied
from django.db.models import Case, Exists, OuterRef, QuerySet, Subquery, Value, When
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.utils import timezone
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.views import APIView

from roadqa.accounts.models import Membership, User
from roadqa.projects.models import Project, ProjectRole, Role
from roadqa.ui.serializers import valid_data
from roadqa.web.prepared import prepared

Page = Callable[..., HttpResponseBase]
RANKS = {role: rank for rank, role in enumerate(Role)}


class Access:
    """One person's standing in one project."""

    def __init__(self, user: User, project: Project, role: Role | None = None):
        self.user = user
        self.project = project
        # What the person was given, and what that comes to while the project is archived.
        self.held_role = role or role_of(user, project)
        self.role = Role.VIEWER if self.held_role and project.archived_at else self.held_role

    def has(self, least: Role) -> bool:
        return self.role is not None and RANKS[self.role] >= RANKS[least]

    @property
    def can_record(self) -> bool:
        return self.has(Role.TECHNICIAN)

    @property
    def can_manage(self) -> bool:
        return self.has(Role.MANAGER)

    @property
    def is_manager(self) -> bool:
        """Even while the project is archived."""
        return self.held_role == Role.MANAGER

    def require(self, least: Role) -> None:
        if self.project.archived_at and not self.has(least):
            raise PermissionDenied(
                f"{self.project} is archived. A manager can restore it under Settings."
            )
        if not self.has(least):
            raise PermissionDenied(
                f"This needs the {least} role in {self.project}. Ask one of its managers."
            )


class ProjectRequest(HttpRequest):
    user: User
    access: Access


def role_of(user: User, project: Project) -> Role | None:
    found = _project_and_role.first(user.pk, project.pk)
    return Role(found.own_role) if found else None


@prepared
def _project_and_role(user_id: int, project_id: int) -> QuerySet[Project]:
    owners = Membership.objects.filter(organisation=OuterRef("organisation"), is_owner=True)
    granted = ProjectRole.objects.filter(project=OuterRef("pk"), user=user_id).values("role")
    as_owner = When(Exists(owners.filter(user=user_id)), then=Value(Role.MANAGER.value))
    role = Case(as_owner, default=Subquery(granted))
    return Project.objects.open_to(user_id).filter(pk=project_id).annotate(own_role=role).order_by()


def roles_of(user: User, projects: Iterable[Project]) -> dict[int, str]:
    """For many projects that the user may see, in two queries."""
    owned = set(user.memberships.filter(is_owner=True).values_list("organisation", flat=True))
    granted = dict(user.project_roles.values_list("project", "role"))
    return {
        each.pk: Role.MANAGER
        if each.organisation_id in owned
        else granted.get(each.pk, Role.VIEWER)
        for each in projects
    }


def is_member(project: Project, user: User | None) -> bool:
    return user is not None and bool(_membership.rows(user.pk, project.organisation_id))


@prepared
def _membership(user_id: int, organisation_id: int) -> QuerySet[Membership]:
    return Membership.objects.filter(user=user_id, organisation=organisation_id).order_by()


def enter(user: User, project_id: int, least: Role) -> Access:
    project = _project_and_role.first(user.pk, project_id) if user.is_active else None
    if project is None:
        raise Http404("No Project matches the given query.")
    access = Access(user, project, Role(project.own_role))
    access.require(least)
    return access


def project_page(read: Role = Role.VIEWER, write: Role = Role.MANAGER) -> Callable[[Page], Page]:
    """Turns the URL's `project_id` into the view's `project`, and sets `request.access`."""

    def decorate(view: Page) -> Page:
        @wraps(view)
        def page(request: ProjectRequest, project_id: int, **kwargs: Any) -> HttpResponseBase:
            least = read if request.method in SAFE_METHODS else write
            request.access = enter(request.user, project_id, least)
            with timezone.override(request.access.project.time_zone):
                return view(request, request.access.project, **kwargs)

        return page

    return decorate


technicians_page = project_page(read=Role.TECHNICIAN, write=Role.TECHNICIAN)


class ProjectApiView(APIView):
    """Base for API views under projects/<project_id>/. Put it first among the bases."""

    read_role = Role.VIEWER
    write_role = Role.MANAGER
    access: Access

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        least = self.read_role if request.method in SAFE_METHODS else self.write_role
        self.access = enter(cast(User, request.user), kwargs["project_id"], least)

    @property
    def project(self) -> Project:
        return self.access.project

    def given(
        self, serializer: Any, data: Any = None, *, partial: bool = False, **context: Any
    ) -> dict[str, Any]:
        """The request's body, or else `data`, once it is valid. Its ids are the project's."""
        said = self.request.data if data is None else data
        context["project"] = self.project
        return valid_data(serializer(data=said, partial=partial, context=context))
