"""A manager's page and API for share links."""

from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.projects.access import ProjectApiView, ProjectRequest, project_page
from roadqa.projects.models import Project, Role
from roadqa.results.registry import quantities_of
from roadqa.ui.feedback import announced, refusals_on
from roadqa.ui.serializers import Strict
from roadqa.workspace.models import ShareLink
from roadqa.workspace.sharing import links
from roadqa.workspace.sharing.links import MOST_DAYS, USUAL_DAYS


def _ticks(label: str) -> forms.MultipleChoiceField:
    widget = forms.CheckboxSelectMultiple()
    return forms.MultipleChoiceField(label=label, required=False, widget=widget)


class LinkForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="Whom it is for. They do not see this.")
    layers = _ticks("Pavement layers")
    quantities = _ticks("Measured quantities")
    days = forms.IntegerField(
        label="Days until it expires", min_value=1, max_value=MOST_DAYS, initial=USUAL_DAYS
    )

    def __init__(self, data: Any, project: Project):
        layers = links.shareable_layers(project)
        super().__init__(data, initial={"layers": layers})
        fields: Any = self.fields
        fields["layers"].choices = [(name, name) for name in layers]
        fields["quantities"].choices = list(links.shareable_quantities(project).items())


def _links(project: Project) -> QuerySet[ShareLink]:
    is_open = Exists(ShareLink.objects.open().filter(pk=OuterRef("pk")))
    return project.share_links.annotate(is_open=is_open).select_related("created_by")


@never_cache
@project_page(read=Role.MANAGER)
def sharing(request: ProjectRequest, project: Project) -> HttpResponse:
    form, address = LinkForm(request.POST or None, project), ""
    if form.is_valid():
        with refusals_on(form):
            _, address = links.make_link(request.access, **form.cleaned_data)
            form = LinkForm(None, project)
    labels = {key: quantity.label for key, quantity in quantities_of(project).items()}
    rows = [
        (link, [*link.layers, *(labels.get(key, key) for key in link.quantities)])
        for link in _links(project)
    ]
    context = {"project": project, "form": form, "address": address, "rows": rows}
    return render(request, "sharing/links.html", context)


@project_page(read=Role.MANAGER)
@require_POST
def revoke(request: ProjectRequest, project: Project, link_id: int) -> HttpResponse:
    link = get_object_or_404(project.share_links, pk=link_id)
    with announced(request, f"The link “{link}” no longer opens."):
        links.revoke_link(request.access, link)
    return redirect("sharing", project.pk)


class NewShareLinkSerializer(Strict):
    name = s.CharField(max_length=100)
    layers = s.ListField(child=s.CharField(), default=list, help_text="Pavement layers' names.")
    quantities = s.ListField(child=s.CharField(), default=list, help_text="Their keys.")
    days = s.IntegerField(min_value=1, max_value=MOST_DAYS, default=USUAL_DAYS)


class ShareLinkSerializer(s.ModelSerializer):
    is_open = s.BooleanField()

    class Meta:
        model = ShareLink
        fields = ("id", "name", "layers", "quantities", "expires_at", "revoked_at", "is_open")


class IssuedShareLinkSerializer(s.Serializer):
    id = s.IntegerField()
    url = s.CharField(help_text="Given only now.")
    expires_at = s.DateTimeField()


class Links(ProjectApiView):
    read_role = Role.MANAGER

    @extend_schema(responses=ShareLinkSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return Response(ShareLinkSerializer(_links(self.project), many=True).data)

    @extend_schema(request=NewShareLinkSerializer, responses={201: IssuedShareLinkSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        link, url = links.make_link(self.access, **self.given(NewShareLinkSerializer))
        return Response({"id": link.pk, "url": url, "expires_at": link.expires_at}, 201)


class Link(ProjectApiView):
    read_role = Role.MANAGER

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int, link_id: int) -> Response:
        """Revokes it."""
        links.revoke_link(self.access, get_object_or_404(self.project.share_links, pk=link_id))
        return Response(status=204)
