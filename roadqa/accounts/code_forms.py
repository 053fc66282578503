"""Forms that ask someone to prove who they are. Each wrong answer is counted."""

import base64
from typing import Any

from allauth.mfa.adapter import get_adapter
from allauth.mfa.totp.internal.auth import get_totp_secret, validate_totp_code
from django import forms
from django.http import HttpRequest

from roadqa.accounts import guards, second_factor
from roadqa.accounts.models import User
from roadqa.ui.forms import posted
from workers.refusals import Refusal

WRONG_CODE = "That code is wrong or already used. Wait for the app's next one."


class CodeField(forms.CharField):
    def __init__(self, **options: Any):
        typing = {"autocomplete": "one-time-code", "inputmode": "numeric"}
        super().__init__(max_length=20, widget=forms.TextInput(typing), **options)

    def to_python(self, value: Any) -> str:
        """Apps show a code in groups."""
        return "".join(sign for sign in str(value or "") if sign.isascii() and sign.isalnum())


class ProofForm(forms.Form):
    def __init__(self, request: HttpRequest, user: User):
        super().__init__(posted(request))
        self.request, self.user = request, user


class PasswordForm(ProofForm):
    password = forms.CharField(
        label="Your RoadQA password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def clean_password(self) -> str:
        user, typed = self.user, self.cleaned_data["password"]
        if not guards.attempt(
            self.request, user.email, [guards.PASSWORDS], lambda: user.check_password(typed)
        ):
            raise forms.ValidationError("The password is wrong.")
        return typed


class CodeForm(ProofForm):
    code = CodeField(help_text="Six digits from your authenticator app, or a recovery code.")

    def clean_code(self) -> str:
        user, code = self.user, self.cleaned_data["code"]
        limits = [guards.CODES, guards.CODES_A_DAY]
        try:
            is_right = guards.attempt(
                self.request, user.pk, limits, lambda: second_factor.spend_code(user, code)
            )
        except Refusal as refusal:
            raise forms.ValidationError(refusal.message) from refusal
        if not is_right:
            raise forms.ValidationError(WRONG_CODE)
        return code


class NewAppForm(PasswordForm):
    code = CodeField(label="The code that the app shows")

    field_order = ["code", "password"]

    def __init__(self, request: HttpRequest, user: User, *, asks_password: bool):
        super().__init__(request, user)
        # Kept on a reload, which a phone may do while its owner is in the other app.
        self.secret: str = get_totp_secret()
        if not asks_password:
            del self.fields["password"]

    def clean_code(self) -> str:
        if not validate_totp_code(self.secret, self.cleaned_data["code"]):
            raise forms.ValidationError(
                "That code is wrong. Check that the phone's clock is right."
            )
        return self.cleaned_data["code"]

    @property
    def app_address(self) -> str:
        return get_adapter().build_totp_url(self.user, self.secret)

    @property
    def picture(self) -> str:
        drawing = get_adapter().build_totp_svg(self.app_address)
        return f"data:image/svg+xml;base64,{base64.b64encode(drawing.encode()).decode()}"

    @property
    def key(self) -> str:
        return " ".join(self.secret[start : start + 4] for start in range(0, len(self.secret), 4))
