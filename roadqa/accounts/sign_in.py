"""How django-allauth behaves here."""

import time
from collections.abc import Callable
from dataclasses import asdict
from functools import partial, wraps
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import LoginForm
from allauth.account.stages import LoginStageController
from allauth.account.utils import perform_login
from django.apps import apps
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache

from roadqa.accounts import guards, identities, mail, stages
from roadqa.accounts.identities import Identity
from roadqa.accounts.models import Invitation, User
from roadqa.web.logs import audit

NEWCOMER = "roadqa.newcomer"
NEWCOMER_WAITS_S = 15 * 60


class UserRequest(HttpRequest):
    user: User


def drop_placeholders(form: BaseForm) -> None:
    """allauth repeats each label inside its field."""
    for field in form.fields.values():
        field.widget.attrs.pop("placeholder", None)


class SignInForm(LoginForm):
    def __init__(self, *args: Any, **kwargs: Any):
        super().__init__(*args, **kwargs)
        drop_placeholders(self)
        self.fields["login"].widget.attrs.update(autofocus=True, autocomplete="username")
        self.fields["password"].help_text = ""


class Adapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "The email or the password is wrong.",
    }

    def authenticate(self, request: HttpRequest, **credentials: Any) -> User | None:
        if not settings.PASSWORDS_ENABLED:
            raise ValidationError("Passwords are turned off here. Use single sign-on.")
        check = partial(super().authenticate, request, **credentials)
        return guards.attempt(request, credentials["email"].lower(), [guards.PASSWORDS], check)

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        audit("signed_in", user_id=user.pk)

    def logout(self, request: HttpRequest) -> None:
        audit("signed_out", user_id=request.user.pk)
        super().logout(request)

    def get_login_stages(self) -> list[str]:
        return stages.ALL

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **kw: Any
    ) -> None:
        # The next page already shows that signing in or out worked.
        if not (message_template or "").endswith(("logged_in.txt", "logged_out.txt")):
            super().add_message(request, level, message_template, *args, **kw)

    def respond_user_inactive(self, request: HttpRequest, user: User) -> HttpResponse:
        messages.error(request, "This account is disabled. Ask an administrator to enable it.")
        return redirect("account_login")

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")

    def get_reset_password_from_key_url(self, key: str) -> str:
        return reset_url(key)

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        # Otherwise they could give themselves a way in that outlasts their place at the provider.
        if user.has_usable_password() or not identities.links().filter(user=user).exists():
            mail.send("accounts/mail/reset.txt", user.email, "Reset your RoadQA password", context)


def reset_url(key: str) -> str:
    return mail.public_link(reverse("account_reset_password_from_key", args=key.split("-", 1)))


def sign_in(request: HttpRequest, user: User, then: str) -> HttpResponse:
    return perform_login(request, user, redirect_url=then)


def uses_password(user: User) -> bool:
    return settings.PASSWORDS_ENABLED and user.has_usable_password()


def page_context(request: HttpRequest) -> dict[str, Any]:
    return {
        "sso_name": identities.provider().get("name"),
        "passwords_on": settings.PASSWORDS_ENABLED,
    }


def step_page(kind: type[stages.Step]) -> Callable[[Callable[..., HttpResponse]], Any]:
    """A page for someone whose sign-in has reached this step."""

    def decorate(view: Callable[..., HttpResponse]) -> Any:
        @login_not_required
        @never_cache
        @wraps(view)
        def page(request: HttpRequest) -> HttpResponse:
            step = LoginStageController.enter(request, kind.key)
            return view(request, step) if step else redirect("account_login")

        return page

    return decorate


def remember_newcomer(request: HttpRequest, identity: Identity, invitation: Invitation) -> None:
    request.session.cycle_key()
    request.session[NEWCOMER] = [
        time.time(),
        invitation._meta.label,
        invitation.pk,
        asdict(identity),
    ]


def newcomer_of(request: HttpRequest) -> tuple[Invitation, Identity] | None:
    """Someone whom the provider has vouched for, and whose invitation is still open."""
    since, kind, pk, identity = request.session.get(NEWCOMER, [0, "", 0, {}])
    if time.time() - since > NEWCOMER_WAITS_S:
        return None
    invitation = apps.get_model(kind).objects.open().filter(pk=pk).first()
    return (invitation, Identity(**identity)) if invitation else None
