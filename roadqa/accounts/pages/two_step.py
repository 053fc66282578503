"""Two-step sign-in: at the door, and under Your account."""

from allauth.mfa.totp.internal.auth import clear_totp_secret
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from roadqa.accounts import identities, second_factor
from roadqa.accounts.code_forms import CodeForm, NewAppForm
from roadqa.accounts.sign_in import UserRequest, step_page, uses_password
from roadqa.accounts.stages import GiveCode, SetUpCodes
from roadqa.ui.feedback import refusals_on

FEW_CODES = 3


@step_page(GiveCode)
def give_code(request: HttpRequest, step: GiveCode) -> HttpResponse:
    user = step.login.user
    form = CodeForm(request, user)
    form.fields["code"].widget.attrs["autofocus"] = True
    if not form.is_valid():
        return render(request, "accounts/give_code.html", {"form": form, "person": user})
    if (left := second_factor.recovery_codes_left(user)) <= FEW_CODES:
        messages.warning(request, f"Recovery codes left: {left}. Make more under Your account.")
    step.login.state["gave_a_code"] = True
    return step.exit()


@step_page(SetUpCodes)
def set_up_at_the_door(request: HttpRequest, step: SetUpCodes) -> HttpResponse:
    form = NewAppForm(request, step.login.user, asks_password=False)
    if codes := _turn_on(request, form):
        return _show_codes(request, codes, then=step.exit()["Location"])
    return render(request, "accounts/set_up_codes.html", {"form": form})


@never_cache
def own_sign_in(request: UserRequest) -> HttpResponse:
    user = request.user
    has_one = second_factor.has_one(user)
    form = CodeForm(request, user)
    if has_one and form.is_valid():
        with refusals_on(form):
            return _change(request)
    context = {
        "form": form,
        "has_one": has_one,
        "codes_left": second_factor.recovery_codes_left(user),
        "is_required": second_factor.is_required(),
        "is_linked": identities.links().filter(user=user).exists(),
        "uses_password": uses_password(user),
    }
    return render(request, "accounts/own_sign_in.html", context)


def _change(request: UserRequest) -> HttpResponse:
    if request.POST.get("change") == "off":
        second_factor.turn_off(request.user)
        messages.success(request, "Two-step sign-in is off.")
    elif request.POST.get("change") == "phone":
        second_factor.reset(request.user)
        if second_factor.is_required():
            messages.success(request, "Sign in again to set up your new phone.")
            return redirect("account_login")
        update_session_auth_hash(request, request.user)
        return redirect("account-two-step")
    else:
        return _show_codes(request, second_factor.new_recovery_codes(request.user))
    return redirect("account-sign-in")


@never_cache
def set_up(request: UserRequest) -> HttpResponse:
    if second_factor.has_one(request.user):
        return redirect("account-sign-in")
    form = NewAppForm(request, request.user, asks_password=uses_password(request.user))
    if codes := _turn_on(request, form):
        update_session_auth_hash(request, request.user)
        return _show_codes(request, codes)
    return render(request, "accounts/set_up_codes.html", {"form": form})


def _turn_on(request: HttpRequest, form: NewAppForm) -> list[str]:
    if form.is_valid():
        with refusals_on(form):
            codes = second_factor.turn_on(form.user, form.secret, form.cleaned_data["code"])
            clear_totp_secret(request)
            return codes
    return []


def _show_codes(request: HttpRequest, codes: list[str], then: str = "") -> HttpResponse:
    return render(request, "accounts/recovery_codes.html", {"codes": codes, "then": then})
