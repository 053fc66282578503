"""The live page, its devices, and the phone's microphone."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from roadqa.accounts.mail import public_link
from roadqa.projects.access import ProjectRequest, project_page, technicians_page
from roadqa.projects.display import SPEED, shown
from roadqa.projects.models import Project, Role
from roadqa.results.models import Rig
from roadqa.results.streams.api import streaming_rigs
from roadqa.ui.feedback import announced, refusals_on
from roadqa.uploads.streams.devices import add_device, devices_in, revoke_device
from roadqa.uploads.streams.models import Stream
from workers.layers.spec import STEP_HEIGHT

CLOSED_SHOWN = 10


class DeviceForm(forms.Form):
    name = forms.CharField(label="Device's name", max_length=100)
    rig = forms.ModelChoiceField(Rig.objects.none(), required=False, empty_label="No saved rig")

    def __init__(self, request: ProjectRequest):
        super().__init__(request.POST or None)
        rigs = streaming_rigs(request.access.project, request.user)
        self.fields["rig"].queryset = rigs  # type: ignore[attr-defined]


@never_cache
@project_page()
def live(request: ProjectRequest, project: Project) -> HttpResponse:
    closed = project.streams.filter(state=Stream.State.CLOSED).exclude(submission=None)
    context = {
        "project": project,
        "closed": closed.select_related("submission__job", "sent_by")
        .defer("submission__result", "submission__inspection")
        .order_by("-heard_at")[:CLOSED_SHOWN],
        "units": _units(project),
    }
    return render(request, "live/live.html", context)


@never_cache
@technicians_page
def devices(request: ProjectRequest, project: Project) -> HttpResponse:
    form, token = DeviceForm(request), None
    if form.is_valid():
        with refusals_on(form):
            _, token = add_device(request.access, **form.cleaned_data)
    context = {
        "project": project,
        "form": form,
        "token": token,
        "devices": devices_in(project),
        "url": public_link(""),
    }
    return render(request, "live/devices.html", context)


@require_POST
@project_page(write=Role.TECHNICIAN)
def revoke(request: ProjectRequest, project: Project, device_id: int) -> HttpResponse:
    device = get_object_or_404(project.devices, pk=device_id)
    with announced(request, f"The token of {device} is revoked."):
        revoke_device(request.access, device)
    return redirect("live-devices", project.pk)


@project_page(read=Role.TECHNICIAN)
def microphone(request: ProjectRequest, project: Project) -> HttpResponse:
    rigs = streaming_rigs(project, request.user).filter(method="drive")
    context = {"project": project, "rigs": rigs, "units": _units(project)}
    return render(request, "live/microphone.html", context)


def _units(project: Project) -> dict[str, Any]:
    return {"height": vars(shown(project, STEP_HEIGHT)), "speed": vars(shown(project, SPEED))}
