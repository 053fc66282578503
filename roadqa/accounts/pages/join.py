"""Where an invitation link leads."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from roadqa.accounts import invitations
from roadqa.accounts.forms import NewcomerForm
from roadqa.accounts.identities import Identity
from roadqa.accounts.models import Invitation
from roadqa.accounts.sign_in import sign_in
from roadqa.accounts.users import account_of
from roadqa.ui.feedback import announced, refusals_on


@login_not_required
@never_cache
def join(request: HttpRequest, secret: str, kind: type[Invitation]) -> HttpResponse:
    invitation = invitations.find(kind, secret)
    if invitation is None:
        return render(request, "accounts/join_closed.html", status=404)
    invited = account_of(invitation.email)
    if invited is None and not request.user.is_authenticated and settings.PASSWORDS_ENABLED:
        return join_as_newcomer(request, invitation)
    if invited and invited == request.user and request.method == "POST":
        with announced(request, "You have accepted the invitation."):
            invitations.accept(invitation, invited)
        return redirect(invitation.destination)
    return render(
        request, "accounts/join.html", {"invitation": invitation, "has_account": bool(invited)}
    )


def join_as_newcomer(
    request: HttpRequest, invitation: Invitation, identity: Identity | None = None
) -> HttpResponse:
    form = NewcomerForm(request.POST or None, invitation, identity)
    if form.is_valid():
        answers = {name: value for name, value in form.cleaned_data.items() if name != "email"}
        with refusals_on(form):
            user = invitations.accept_as_newcomer(invitation, identity=identity, **answers)
            return sign_in(request, user, then=invitation.destination)
    return render(
        request,
        "accounts/join.html",
        {"invitation": invitation, "form": form, "identity": identity},
    )
