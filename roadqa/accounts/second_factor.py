"""Codes from an authenticator app, and recovery codes, as django-allauth keeps and checks them.

A session exists only once every step of signing in has passed. Sockets and the API therefore need
no check of their own.
"""

from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP
from django.db import transaction
from django.db.models import Exists, OuterRef

from roadqa.accounts.ending import end_sessions, end_sessions_of
from roadqa.accounts.models import Installation, User
from roadqa.web.logs import audit
from workers.refusals import Refusal

APPS = Authenticator.objects.filter(type=Authenticator.Type.TOTP)
HAS_ONE = Exists(APPS.filter(user=OuterRef("pk")))
# The code before and the code after are good too, for a phone whose clock is a little out.
CODES_GOOD_AT_ONCE = 3


def has_one(user: User) -> bool:
    return APPS.filter(user=user).exists()


def is_required() -> bool:
    return Installation.current().requires_second_factor


@transaction.atomic
def turn_on(user: User, secret: str, first_code: str) -> list[str]:
    """Gives the recovery codes. Sessions that were opened without a code end."""
    Installation.lock()
    if has_one(user):
        raise Refusal("already_on", "Two-step sign-in is already on for this account.")
    _note_use(TOTP.activate(user, secret).instance, first_code)
    audit("two_step_on", person_id=user.pk)
    end_sessions_of(user)
    return new_recovery_codes(user)


@transaction.atomic
def new_recovery_codes(user: User) -> list[str]:
    Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES).delete()
    return RecoveryCodes.activate(user).get_unused_codes()


def recovery_codes_left(user: User) -> int:
    kept = Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES).first()
    return len(kept.wrap().get_unused_codes()) if kept else 0


@transaction.atomic
def spend_code(user: User, code: str) -> bool:
    """allauth remembers a used code only within one process, so it is noted in the row as well."""
    for kept in Authenticator.objects.select_for_update().filter(user=user):
        if code not in kept.data.get("used", []) and kept.wrap().validate_code(code):
            kept.refresh_from_db()
            _note_use(kept, code)
            return True
    return False


def _note_use(kept: Authenticator, code: str) -> None:
    kept.data["used"] = [code, *kept.data.get("used", [])][:CODES_GOOD_AT_ONCE]
    kept.save(update_fields=["data"])


@transaction.atomic
def turn_off(user: User) -> None:
    if Installation.lock().requires_second_factor:
        raise Refusal("required", "This installation requires two-step sign-in.")
    Authenticator.objects.filter(user=user).delete()
    audit("two_step_off", person_id=user.pk)


@transaction.atomic
def reset(user: User) -> None:
    """For a lost phone, which may itself be signed in."""
    Authenticator.objects.filter(user=user).delete()
    audit("two_step_reset", person_id=user.pk)
    end_sessions_of(user)


@transaction.atomic
def require(administrator: User, is_wanted: bool) -> None:
    """Those who have none are signed out, and set it up as they sign in again."""
    installation = Installation.lock()
    if is_wanted and not installation.requires_second_factor:
        if not has_one(administrator):
            raise Refusal("not_your_own", "Turn on two-step sign-in for your own account first.")
        end_sessions(User.objects.filter(~HAS_ONE))
    installation.requires_second_factor = is_wanted
    installation.save(update_fields=["requires_second_factor"])
    audit("two_step_rule_set", is_required=is_wanted)
