"""A person's own name, password and tokens."""

from allauth.account import views as allauth
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from roadqa.accounts import guards
from roadqa.accounts.forms import NameForm, TokenForm
from roadqa.accounts.mail import public_link
from roadqa.accounts.models import User
from roadqa.accounts.sign_in import UserRequest, uses_password
from roadqa.accounts.tokens import issue_token, revoke
from roadqa.accounts.users import rename
from roadqa.ui.feedback import refusals_on
from roadqa.web.rates import address_of


def account(request: UserRequest) -> HttpResponse:
    form = NameForm(request.POST or None, initial={"name": request.user.name})
    if form.is_valid():
        rename(request.user, form.cleaned_data["name"])
        messages.success(request, "Your name is saved.")
        return redirect("account")
    return render(request, "accounts/account.html", {"form": form})


@never_cache
def tokens(request: UserRequest) -> HttpResponse:
    form, secret = TokenForm(request.POST or None), None
    if form.is_valid():
        with refusals_on(form):
            secret = issue_token(request.user, form.cleaned_data["name"])
            form = TokenForm()
    latest_role = request.user.project_roles.exclude(role="viewer").order_by("pk").last()
    context = {
        "form": form,
        "secret": secret,
        "tokens": request.user.api_tokens.all(),
        "url": public_link(""),
        "example_project": latest_role.project if latest_role else None,
    }
    return render(request, "accounts/tokens.html", context)


@require_POST
def revoke_token(request: UserRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(request.user.api_tokens, pk=token_id)
    revoke(token)
    messages.success(request, f"The token “{token}” is revoked.")
    return redirect("account-tokens")


def change_password(request: UserRequest) -> HttpResponse:
    if not uses_password(request.user):
        return redirect("account-sign-in")
    return allauth.password_change(request)


@login_not_required
def set_password(request: HttpRequest, **link: str) -> HttpResponse:
    if not settings.PASSWORDS_ENABLED:
        raise Http404
    guards.RESET_PAGES.count(address_of(request))
    return allauth.PasswordResetFromKeyView.as_view(success_url="/")(request, **link)


@login_not_required
def forgotten_password(request: HttpRequest) -> HttpResponse:
    if not settings.PASSWORDS_ENABLED:
        raise Http404
    if settings.EMAIL_ENABLED:
        if request.method == "POST":
            guards.RESETS_OF_ADDRESS.count(address_of(request))
            guards.RESETS.count(request.POST.get("email", "").strip().lower())
        return allauth.password_reset(request)
    administrators = User.objects.filter(is_administrator=True, is_active=True).order_by("pk")
    names = administrators.values_list("name", flat=True)
    return render(request, "accounts/ask_for_reset.html", {"administrators": names})
