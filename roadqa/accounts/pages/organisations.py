from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from roadqa.accounts import invitations, organisations
from roadqa.accounts.forms import InvitationForm, OrganisationForm
from roadqa.accounts.models import Organisation
from roadqa.accounts.organisations import enter
from roadqa.accounts.sign_in import UserRequest
from roadqa.ui.feedback import announced, refusals_on


def organisation_list(request: UserRequest) -> HttpResponse:
    if request.method == "POST" and not request.user.is_administrator:
        raise PermissionDenied("Only an administrator can add an organisation.")
    form = OrganisationForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            return redirect(
                "organisation", organisations.create_organisation(**form.cleaned_data).pk
            )
    seen = Organisation.objects.filter(pk__in=Organisation.objects.visible(request.user))
    counted = seen.annotate(member_count=Count("memberships")).order_by("name")
    return render(request, "accounts/organisations.html", {"form": form, "organisations": counted})


@never_cache
def members(request: UserRequest, organisation_id: int) -> HttpResponse:
    organisation = enter(request.user, organisation_id, to_manage=request.method == "POST")
    form, issued = InvitationForm(request.POST or None), None
    if not organisation.memberships.exists():
        form.initial["is_owner"] = True
    if form.is_valid():
        with refusals_on(form):
            issued = invitations.invite_member(organisation, request.user, **form.cleaned_data)
            form = InvitationForm()
    context = {
        "organisation": organisation,
        "can_manage": organisations.can_manage(request.user, organisation),
        "members": organisations.members_of(organisation),
        "invitations": organisation.invitations.open().select_related("invited_by"),
        "form": form,
        "issued": issued,
    }
    return render(request, "accounts/organisation.html", context)


def edit(request: UserRequest, organisation_id: int) -> HttpResponse:
    organisation = enter(request.user, organisation_id, to_manage=True)
    saved = {"name": organisation.name, "kind": organisation.kind}
    form = OrganisationForm(request.POST or None, initial=saved)
    if form.is_valid():
        with refusals_on(form):
            organisations.edit_organisation(organisation, **form.cleaned_data)
            return redirect("organisation", organisation.pk)
    context = {"organisation": organisation, "form": form}
    return render(request, "accounts/organisation_edit.html", context)


@require_POST
def set_owner(request: UserRequest, organisation_id: int, user_id: int) -> HttpResponse:
    organisation = enter(request.user, organisation_id, to_manage=True)
    member = get_object_or_404(organisation.memberships, user=user_id)
    is_owner = request.POST.get("is_owner") == "yes"
    with announced(request, f"{member.user} is {'now' if is_owner else 'no longer'} an owner."):
        organisations.set_owner(member, is_owner)
    return redirect("organisation", organisation.pk)


@require_POST
def remove_member(request: UserRequest, organisation_id: int, user_id: int) -> HttpResponse:
    organisation = enter(request.user, organisation_id, to_manage=user_id != request.user.pk)
    member = get_object_or_404(organisation.memberships, user=user_id)
    with announced(request, f"{member.user} is no longer a member of {organisation}."):
        organisations.remove_member(member)
    if Organisation.objects.visible(request.user).filter(pk=organisation.pk).exists():
        return redirect("organisation", organisation.pk)
    return redirect("organisations")


@require_POST
def revoke(request: UserRequest, organisation_id: int, invitation_id: int) -> HttpResponse:
    organisation = enter(request.user, organisation_id, to_manage=True)
    invitation = get_object_or_404(organisation.invitations, pk=invitation_id)
    invitations.revoke(invitation)
    messages.success(request, f"The link for {invitation.email} no longer works.")
    return redirect("organisation", organisation.pk)
