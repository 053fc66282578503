"""An organisation's storage, as a page and over the API."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, Sum
from django.http import HttpResponse
from django.shortcuts import redirect, render
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.accounts.api.organisations import OrganisationApiView
from roadqa.accounts.organisations import enter
from roadqa.accounts.sign_in import UserRequest
from roadqa.projects.models import Project
from roadqa.ui.serializers import Strict
from roadqa.uploads.models import Upload
from roadqa.uploads.quotas import GB, MOST_GB, require_administrator, set_quota, usage_of


class QuotaForm(forms.Form):
    quota_gb = forms.FloatField(
        label="Quota (GB)",
        help_text="Leave it empty for no limit.",
        required=False,
        min_value=0,
        max_value=MOST_GB,
    )


def storage_page(request: UserRequest, organisation_id: int) -> HttpResponse:
    organisation = enter(request.user, organisation_id, to_manage=False)
    usage, is_setting = usage_of(organisation.pk), request.method == "POST"
    if is_setting:
        require_administrator(request.user)
    saved = {} if usage.quota_bytes is None else {"quota_gb": f"{usage.quota_bytes / GB:.7g}"}
    form = QuotaForm(request.POST if is_setting else None, initial=saved)
    if form.is_valid():
        quota_gb = form.cleaned_data["quota_gb"]
        set_quota(request.user, organisation, None if quota_gb is None else round(quota_gb * GB))
        messages.success(request, "The quota is saved.")
        return redirect("organisation-storage", organisation.pk)
    seen = Project.objects.visible(request.user).filter(organisation=organisation)
    projects = Upload.objects.filter(project__in=seen).values("project", "project__name")
    context = {
        "organisation": organisation,
        "usage": usage,
        "form": form,
        "projects": projects.annotate(files=Count("pk"), bytes=Sum("size")).order_by("-bytes"),
    }
    return render(request, "accounts/organisation_storage.html", context)


class StorageSerializer(Strict):
    quota_bytes = s.IntegerField(
        allow_null=True, min_value=0, max_value=MOST_GB * GB, help_text="Null is no limit."
    )
    used_bytes = s.IntegerField(read_only=True, help_text="The sum of the next two.")
    stored_bytes = s.IntegerField(read_only=True, help_text="Original files.")
    arriving_bytes = s.IntegerField(read_only=True, help_text="Unfinished uploads, open streams.")


class OrganisationStorage(OrganisationApiView):
    def needs_an_owner(self) -> bool:
        return False

    @extend_schema(responses=StorageSerializer)
    def get(self, request: Request, **ids: Any) -> Response:
        """How much the organisation has sent, and its quota."""
        return Response(StorageSerializer(usage_of(self.organisation.pk)).data)

    @extend_schema(request=StorageSerializer, responses=StorageSerializer)
    def patch(self, request: Request, **ids: Any) -> Response:
        """Set or lift the quota. Only an administrator may."""
        require_administrator(self.user)
        said = StorageSerializer(data=request.data)
        said.is_valid(raise_exception=True)
        set_quota(self.user, self.organisation, said.validated_data["quota_bytes"])
        return self.get(request)
