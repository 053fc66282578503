"""The People tab of a project's settings."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from roadqa.accounts import invitations
from roadqa.accounts.users import account_of
from roadqa.projects import roles
from roadqa.projects.access import ProjectRequest, project_page, role_of
from roadqa.projects.administration.forms import AddPersonForm, RoleForm
from roadqa.projects.models import Project, Role
from roadqa.ui.feedback import announced, refusals_on


@project_page()
@never_cache
def people(request: ProjectRequest, project: Project) -> HttpResponse:
    form = AddPersonForm(request.POST or None, request.user)
    if form.is_valid():
        with refusals_on(form):
            if account_of(form.cleaned_data["email"]):
                return _give_role(request, form)
            issued = roles.invite(project, request.user, **form.cleaned_data)
            return _show(request, form=AddPersonForm(None, request.user), issued=issued)
    return _show(request, form=form)


@project_page()
@require_POST
def change_role(request: ProjectRequest, project: Project, user_id: int) -> HttpResponse:
    person = get_object_or_404(project.roles, user=user_id).user
    form = RoleForm(request.POST)
    if not form.is_valid():
        raise BadRequest("Unknown role.")
    with announced(request, f"{person} is now a {form.cleaned_data['role']}."):
        roles.change_role(project, person, form.cleaned_data["role"])
    return redirect("project-people", project.pk)


@project_page()
@require_POST
def end_role(request: ProjectRequest, project: Project, user_id: int) -> HttpResponse:
    person = get_object_or_404(project.roles, user=user_id).user
    with announced(request, f"{person} can no longer open {project}."):
        roles.end_role(project, person)
    if role_of(request.user, project) is None:
        return redirect("/")
    return redirect("project-people", project.pk)


@project_page()
@require_POST
def revoke(request: ProjectRequest, project: Project, invitation_id: int) -> HttpResponse:
    invitation = get_object_or_404(project.invitations, pk=invitation_id)
    invitations.revoke(invitation)
    messages.success(request, f"The link for {invitation.email} no longer works.")
    return redirect("project-people", project.pk)


def _give_role(request: ProjectRequest, form: AddPersonForm) -> HttpResponse:
    project, typed = request.access.project, form.cleaned_data
    confirmed = request.POST.get("their_organisation")
    try:
        holder = roles.give_role(project, typed["email"], typed["role"], confirmed)
    except roles.Unconfirmed as question:
        return _show(request, form=form, question=question)
    messages.success(request, f"{holder.user} is now a {holder.role}.")
    return redirect("project-people", project.pk)


def _show(request: ProjectRequest, **shown: Any) -> HttpResponse:
    project = request.access.project
    context = {
        "project": project,
        "holders": roles.holders(project),
        "roles": Role.choices,
        "invitations": project.invitations.open().select_related("invited_by"),
    }
    return render(request, "projects/people.html", context | shown)
