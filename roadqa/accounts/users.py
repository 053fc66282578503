"""Accounts, and who runs the installation."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from roadqa.accounts.ending import end_sessions_of
from roadqa.accounts.models import ERASED_DOMAIN, Installation, User
from roadqa.web.logs import audit
from workers.refusals import Refusal


def account_of(email: str) -> User | None:
    return User.objects.filter(email=email.strip().lower()).first()


@transaction.atomic
def create_account(email: str, password: str | None, **fields: Any) -> User:
    Installation.lock()
    if account_of(email):
        raise ValidationError({"email": "This address already has an account."})
    if email.lower().endswith(f"@{ERASED_DOMAIN}"):
        raise ValidationError({"email": "Give a real address."})
    user = User.objects.create_user(email, password, **fields)
    audit("account_created", person_id=user.pk, is_administrator=user.is_administrator)
    return user


def rename(user: User, name: str) -> None:
    user.name = name
    user.save(update_fields=["name"])


@transaction.atomic
def set_standing(user: User, **standing: bool) -> None:
    """Sets `is_administrator` or `is_active`. Accounts are never deleted: tests name them."""
    Installation.lock()
    if user.is_erased:
        raise Refusal("erased", "This account was erased. Invite the person afresh.")
    User.objects.filter(pk=user.pk).update(**standing)
    User.objects.filter(pk=user.pk, is_active=True).update(removed_at=None)
    if standing.get("is_active") is False:
        end_sessions_of(user)
    if not User.objects.filter(is_administrator=True, is_active=True).exists():
        raise Refusal(
            "last_administrator",
            f"{user} is the only administrator. Make someone else an administrator first.",
        )
    audit("standing_changed", person_id=user.pk, **standing)
