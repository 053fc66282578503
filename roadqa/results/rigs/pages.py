from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from roadqa.projects.access import ProjectRequest, is_member, project_page
from roadqa.projects.models import Project, Role
from roadqa.results.models import Rig
from roadqa.results.registry import METHODS
from roadqa.results.rigs import saving
from roadqa.results.rigs.choosing import rigs_for
from roadqa.ui.feedback import announced, refusals_on
from roadqa.ui.settings_form import SettingsForm
from roadqa.ui.settings_words import setting_in_words
from workers.refusals import Refusal


class RigForm(SettingsForm):
    name = forms.CharField(max_length=100)

    def __init__(self, rig: Rig, data: Any, units: str):
        method = METHODS[rig.method]
        initial = rig.settings | {"name": rig.name, "is_automatic": rig.is_automatic}
        model, names = method.spec.settings, method.rig_settings
        super().__init__(model, data, only=names, units=units, initial=initial)
        self.unshown = {key: it for key, it in rig.settings.items() if key not in self.fields}
        if rig.signature:
            label = "Use it for new files laid out like the one it was saved from"
            self.fields["is_automatic"] = forms.BooleanField(label=label, required=False)

    @property
    def as_fields(self) -> dict[str, Any]:
        return {
            "name": self.cleaned_data["name"],
            "is_automatic": self.cleaned_data.get("is_automatic", False),
            "settings": self.unshown | self.chosen,
        }


@project_page()
def rigs(request: ProjectRequest, project: Project) -> HttpResponse:
    member = is_member(project, request.user)
    lines = [
        (rig, _facts(rig, project.units), saving.can_change(request.access, rig, member))
        for rig in rigs_for(project, request.user)
    ]
    kinds = {name: method.spec.label for name, method in saving.methods_with_rigs().items()}
    context = {"project": project, "lines": lines, "kinds": kinds}
    return render(request, "rigs/list.html", context)


def _facts(rig: Rig, units: str) -> list[tuple[str, str]]:
    spec = METHODS[rig.method].spec
    held = [setting_in_words(spec.settings, name, it, units) for name, it in rig.settings.items()]
    return [("For", spec.label), *held]


@project_page(read=Role.TECHNICIAN, write=Role.TECHNICIAN)
def new_rig(request: ProjectRequest, project: Project, kind: str) -> HttpResponse:
    if kind not in saving.methods_with_rigs():
        raise Http404
    return _form_page(request, project, Rig(method=kind))


@project_page(read=Role.TECHNICIAN, write=Role.TECHNICIAN)
def edit_rig(request: ProjectRequest, project: Project, rig_id: int) -> HttpResponse:
    rig = get_object_or_404(rigs_for(project, request.user), pk=rig_id)
    return _form_page(request, project, rig)


def _form_page(request: ProjectRequest, project: Project, rig: Rig) -> HttpResponse:
    form = RigForm(rig, request.POST or None, project.units)
    title = rig.name or f"New rig: {METHODS[rig.method].spec.label.lower()}"
    if form.is_valid():
        with refusals_on(form):
            if rig.pk:
                saving.edit_rig(request.access, rig, **form.as_fields)
            else:
                rig = saving.add_rig(request.access, rig.method, **form.as_fields)
            messages.success(request, f"{rig} is saved. Earlier results are unchanged.")
            return redirect("project-rigs", project.pk)
    return render(request, "rigs/form.html", {"project": project, "form": form, "title": title})


@project_page(read=Role.TECHNICIAN, write=Role.TECHNICIAN)
@require_POST
def delete_rig(request: ProjectRequest, project: Project, rig_id: int) -> HttpResponse:
    rig = get_object_or_404(rigs_for(project, request.user), pk=rig_id)
    with announced(request, f"{rig} is deleted. Its files keep its settings."):
        saving.delete_rig(request.access, rig)
    return redirect("project-rigs", project.pk)


class ChoiceForm(forms.Form):
    rig = forms.ModelChoiceField(Rig.objects.none(), required=False)
    name = forms.CharField(required=False)
    is_automatic = forms.BooleanField(required=False)


@project_page(read=Role.TECHNICIAN, write=Role.TECHNICIAN)
@require_POST
def submission_rig(request: ProjectRequest, project: Project, submission_id: int) -> HttpResponse:
    """With a `name` it saves a new rig, and otherwise uses the one in `rig`."""
    submission = get_object_or_404(project.submissions, pk=submission_id)
    form = ChoiceForm(request.POST)
    form.fields["rig"].queryset = rigs_for(project, request.user)  # type: ignore[attr-defined]
    try:
        if not form.is_valid():
            raise Refusal("no_rig", "That rig is gone. Choose another.")
        said = form.cleaned_data
        if "name" in request.POST:
            rig = saving.save_rig(request.access, submission, said["name"], said["is_automatic"])
            messages.success(request, f"{rig} is saved.")
        else:
            saving.use_rig(request.access, submission, said["rig"])
    except Refusal as refusal:
        messages.error(request, refusal.message)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    back = request.POST.get("next", "")
    if back.startswith("/") and url_has_allowed_host_and_scheme(back, None):
        return redirect(back)
    return redirect("submission", project.pk, submission.pk)
