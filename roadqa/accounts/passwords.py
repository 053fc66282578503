"""Changing and resetting a password."""

from typing import Any

from allauth.account.forms import ChangePasswordForm, ResetPasswordKeyForm, default_token_generator
from allauth.account.utils import user_pk_to_url_str
from allauth.core import context
from django.conf import settings
from django.forms import BaseForm

from roadqa.accounts import guards
from roadqa.accounts.ending import end_tokens, unlink_provider
from roadqa.accounts.forms import PASSWORD_HELP
from roadqa.accounts.models import User
from roadqa.accounts.sign_in import drop_placeholders, reset_url
from roadqa.web.logs import audit
from workers.refusals import Refusal


def reset_link(user: User) -> str:
    """It is signed over the present password and last sign-in, so either changing ends it."""
    if not settings.PASSWORDS_ENABLED:
        raise Refusal("no_passwords", "Passwords are turned off by ROADQA_PASSWORDS.")
    if not user.is_active:
        raise Refusal("account_disabled", f"The account {user.email} is disabled. Enable it first.")
    audit("reset_link_made", person_id=user.pk)
    return reset_url(f"{user_pk_to_url_str(user)}-{default_token_generator.make_token(user)}")


def _reword(form: BaseForm) -> None:
    drop_placeholders(form)
    form.fields["password1"].label = "New password"
    form.fields["password1"].help_text = PASSWORD_HELP
    form.fields["password2"].label = "New password, again"


class ChangeForm(ChangePasswordForm):
    def __init__(self, *args: Any, **kwargs: Any):
        super().__init__(*args, **kwargs)
        _reword(self)
        self.fields["oldpassword"].label = "Current password"

    def clean_oldpassword(self) -> str:
        check = super().clean_oldpassword
        return guards.attempt(context.request, self.user.email, [guards.PASSWORDS], check)

    def save(self) -> None:
        super().save()
        audit("password_changed", person_id=self.user.pk)


class ResetForm(ResetPasswordKeyForm):
    def __init__(self, *args: Any, **kwargs: Any):
        super().__init__(*args, **kwargs)
        _reword(self)

    def save(self) -> None:
        # A reset is how an account is won back, and a token would outlive the old password.
        super().save()
        end_tokens(self.user)
        if not self.user.address_is_proven:
            unlink_provider(self.user)
        guards.PASSWORDS.forget(self.user.email)
        audit("password_reset", person_id=self.user.pk)
