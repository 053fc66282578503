"""What a page is about, from its address: the project or one site, a date and a plan."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import Exists, OuterRef
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from roadqa.projects.access import ProjectRequest
from roadqa.projects.models import Layer, Site
from roadqa.surveys.progress.study import Study
from roadqa.surveys.stretches import FIRST_DATE, LAST_DATE
from roadqa.surveys.units import units_of

TABS = (
    ("progress", "Overview"),
    ("progress-diagrams", "Diagrams"),
    ("progress-quantities", "Quantities"),
    ("progress-checks", "Checks"),
    ("paving-record", "Paving record"),
    ("paving-plan", "Plan"),
    ("layer-stacks", "Layers"),
)
_PLAUSIBLE = [MinValueValidator(FIRST_DATE), MaxValueValidator(LAST_DATE)]


class _When(forms.Form):
    on = forms.DateField(required=False, validators=_PLAUSIBLE)
    since = forms.DateField(required=False, validators=_PLAUSIBLE)
    plan = forms.IntegerField(required=False)


class Scope:
    def __init__(self, request: ProjectRequest, site: Site | None = None):
        self.request, self.project = request, request.access.project
        stacked = Exists(Layer.objects.filter(site=OuterRef("pk")))
        self.sites: list[Site] = list(self.project.sites.annotate(has_stack=stacked))
        self.stacked = [each for each in self.sites if vars(each)["has_stack"]]
        self.site = site or self._named(request.GET.get("site", ""))
        when = _When(request.GET)
        # A date that is only half typed is left out.
        when.is_valid()
        self.when = {name: it for name, it in when.cleaned_data.items() if it is not None}

    @property
    def entry_site(self) -> Site | None:
        """The site that typed rows go to, where that is clear."""
        chosen = [site for site in self.stacked if self.site in (None, site)]
        return chosen[0] if len(chosen) == 1 else None

    @property
    def query(self) -> str:
        kept = {"site": self.site and self.site.pk, "on": self.when.get("on")}
        return urlencode({name: value for name, value in kept.items() if value})

    def study(self) -> Study:
        return Study(self.project, self.site, **self.when)

    def page(self, template: str, tab: str, **context: Any) -> HttpResponse:
        shared = {"scope": self, "project": self.project, "units": units_of(self.project)}
        context |= shared | {"tabs": TABS, "tab": tab}
        return render(self.request, f"progress/{template}.html", context)

    def done(self, route: str, message: str = "", **query: Any) -> HttpResponse:
        if message:
            messages.success(self.request, message)
        kept = {"site": self.site.pk} if self.site else {}
        return redirect(reverse(route, args=[self.project.pk], query=kept | query))

    def _named(self, text: str) -> Site | None:
        site = next((each for each in self.sites if str(each.pk) == text), None)
        if text and site is None:
            raise Http404("The project has no such site.")
        return site
