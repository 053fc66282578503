"""Choosing tests to train on, and watching the run."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from roadqa.jobs.models import Job, Worker
from roadqa.projects.access import Access, ProjectRequest, project_page
from roadqa.projects.models import Project, Role
from roadqa.training import runs
from roadqa.training.choosing import Offer, chosen_offers, freeze, offers_for
from roadqa.training.display import tag_label
from roadqa.training.models import ModelVersion
from roadqa.training.registry import Trainable
from roadqa.training.rights import hidden_project_ids
from roadqa.training.versions import version_in_use
from roadqa.ui.feedback import announced, refusals_on
from roadqa.ui.forms import posted
from roadqa.ui.settings_form import SettingsForm
from roadqa.workspace.learning.figures import duration_label, setting_lines
from roadqa.workspace.learning.finding import find_run, find_trainable

UNSTATED = "Not stated"
# The run's page shows its state live, and a message would soon contradict it.
SELF_EVIDENT = ""


class ChoiceForm(forms.Form):
    # One field for all the ticks, since a request may hold only a thousand.
    examples = forms.CharField(widget=forms.HiddenInput, required=False)
    name = forms.CharField(label="Name of the data set (optional)", max_length=200, required=False)
    start = forms.ModelChoiceField(
        ModelVersion.objects.none(),
        label="Start from",
        empty_label="As the settings say",
        required=False,
        to_field_name="number",
    )

    def __init__(self, access: Access, method: str, *args: Any, **options: Any):
        super().__init__(*args, **options)
        own = ModelVersion.objects.filter(organisation=access.project.organisation, method=method)
        self.fields["start"].queryset = own.defer("card_json")  # type: ignore[attr-defined]


@project_page(read=Role.MANAGER)
def choose(request: ProjectRequest, project: Project, method: str) -> HttpResponse:
    trainable = find_trainable(method)
    offers = offers_for(request.access, trainable)
    data = posted(request)
    ticked = " ".join(offer.name for offer in chosen_offers(offers, None))
    form = ChoiceForm(request.access, method, data, initial={"examples": ticked})
    advanced = SettingsForm(trainable.learner.settings, data, prefix="advanced")
    if form.is_valid() and advanced.is_valid():
        with refusals_on(form):
            return _go_ahead(request, trainable, offers, form.cleaned_data, advanced.chosen)
    context = {"project": project, "trainable": trainable, "form": form, "advanced": advanced}
    context |= _table(offers, set((form["examples"].value() or "").split()))
    context["fewest"] = trainable.learner.fewest_groups
    return render(request, "learning/choose.html", context)


@transaction.atomic
def _go_ahead(
    request: ProjectRequest,
    trainable: Trainable,
    offers: Sequence[Offer],
    choice: dict[str, Any],
    settings: dict[str, Any],
) -> HttpResponse:
    access = request.access
    chosen = chosen_offers(offers, choice["examples"].split())
    data_set = freeze(access, trainable, chosen, choice["name"])
    if "only_save" in request.POST:
        with announced(request, f"“{data_set}” is saved. Download it under Data sets."):
            return redirect("models-of", access.project.pk, trainable.method)
    run = runs.start_run(access, data_set, settings, choice["start"])
    return redirect("model-run", access.project.pk, trainable.method, run.pk)


def _table(offers: Sequence[Offer], ticked: set[str]) -> dict[str, Any]:
    tags = list(dict.fromkeys(tag for offer in offers for tag in offer.example.tags))
    return {
        "facets": ["Project", *(tag.capitalize() for tag in tags)],
        "rows": [
            (
                offer,
                offer.name in ticked,
                [tag_label(offer.example.tags.get(tag, UNSTATED)) for tag in tags],
            )
            for offer in offers
        ],
        "specimen_count": len({offer.example.group for offer in offers}),
    }


@project_page(read=Role.MANAGER)
def watch(request: ProjectRequest, project: Project, method: str, run_id: int) -> HttpResponse:
    run = find_run(request.access, method, run_id)
    left_s = runs.seconds_left(run)
    context = {
        "project": project,
        "trainable": find_trainable(method),
        "run": run,
        "in_use": version_in_use(project.organisation, method),
        "settings": setting_lines(find_trainable(method).learner, run.settings),
        "last": run.curve[-1] if run.curve else None,
        "time_left": "" if left_s is None else duration_label(left_s),
        "may_see_data": hidden_project_ids(request.access).isdisjoint(run.data_set.project_ids),
        "has_worker": Worker.objects.alive().filter(queue=Job.Queue.TRAINING).exists(),
    }
    return render(request, "learning/run.html", context)


@project_page()
@require_POST
def cancel(request: ProjectRequest, project: Project, method: str, run_id: int) -> HttpResponse:
    with announced(request, SELF_EVIDENT):
        runs.cancel_run(request.access, find_run(request.access, method, run_id))
    return redirect("model-run", project.pk, method, run_id)


@project_page()
@require_POST
def resume(request: ProjectRequest, project: Project, method: str, run_id: int) -> HttpResponse:
    with announced(request, SELF_EVIDENT):
        runs.resume_run(request.access, find_run(request.access, method, run_id))
    return redirect("model-run", project.pk, method, run_id)


@project_page()
@require_POST
def discard(request: ProjectRequest, project: Project, method: str, run_id: int) -> HttpResponse:
    with announced(request, "The run is discarded. Its data set is kept."):
        runs.discard_run(request.access, find_run(request.access, method, run_id))
    return redirect("models-of", project.pk, method)
