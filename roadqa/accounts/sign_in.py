"""How django-allauth behaves here."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import LoginForm
from allauth.account.utils import perform_login
from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from roadqa.accounts import mail
from roadqa.accounts.models import User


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
        "too_many_login_attempts": "Too many failed attempts. Try again in five minutes.",
    }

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
        mail.send("accounts/mail/reset.txt", user.email, "Reset your RoadQA password", context)


def reset_url(key: str) -> str:
    return mail.public_link(reverse("account_reset_password_from_key", args=key.split("-", 1)))


def sign_in(request: HttpRequest, user: User, then: str) -> HttpResponse:
    return perform_login(request, user, redirect_url=then)
