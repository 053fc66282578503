"""Starting a project, its general settings and its mixes."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from roadqa.accounts.sign_in import UserRequest
from roadqa.projects.access import ProjectRequest, project_page
from roadqa.projects.administration.forms import MixForm, NewProjectForm, ProjectForm
from roadqa.projects.creation import create_project, edit_project
from roadqa.projects.mixes import delete_mix, save_mix
from roadqa.projects.models import Mix, Project, Role
from roadqa.ui.feedback import announced, refusals_on


def new_project(request: UserRequest) -> HttpResponse:
    form = NewProjectForm(request.POST or None, request.user)
    if form.is_valid():
        project = create_project(user=request.user, **form.cleaned_data)
        return redirect(f"/projects/{project.pk}/")
    return render(request, "projects/new.html", {"form": form})


@project_page()
def general(request: ProjectRequest, project: Project) -> HttpResponse:
    # A form writes what was typed into its instance, which the top bar must not show.
    form = ProjectForm(request.POST or None, instance=Project.objects.get(pk=project.pk))
    if form.is_valid():
        edit_project(project, **form.cleaned_data)
        messages.success(request, "The settings are saved.")
        return redirect("project-settings", project.pk)
    return render(request, "projects/general.html", {"project": project, "form": form})


@project_page()
def mixes(request: ProjectRequest, project: Project) -> HttpResponse:
    form = MixForm(request.POST or None, instance=Mix(project=project))
    context = {"project": project, "form": form, "mixes": project.mixes.all()}
    return _saved(request, form) or render(request, "projects/mixes.html", context)


@project_page(read=Role.MANAGER)
def edit_mix(request: ProjectRequest, project: Project, mix_id: int) -> HttpResponse:
    form = MixForm(request.POST or None, instance=get_object_or_404(project.mixes, pk=mix_id))
    context = {"project": project, "form": form}
    return _saved(request, form) or render(request, "projects/mix.html", context)


@project_page()
@require_POST
def remove_mix(request: ProjectRequest, project: Project, mix_id: int) -> HttpResponse:
    mix = get_object_or_404(project.mixes, pk=mix_id)
    with announced(request, f"“{mix}” is deleted."):
        delete_mix(mix)
    return redirect("project-mixes", project.pk)


def _saved(request: ProjectRequest, form: MixForm) -> HttpResponse | None:
    if form.is_valid():
        with refusals_on(form):
            mix = save_mix(form.instance)
            messages.success(request, f"“{mix}” is saved.")
            return redirect("project-mixes", mix.project_id)
    return None
