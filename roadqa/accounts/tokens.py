"""API tokens. Only a digest is stored, so a token is shown once."""

import secrets
from contextlib import suppress
from datetime import timedelta

from django.db import OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from roadqa.accounts.models import ApiToken, User, digest
from roadqa.web.logs import audit
from roadqa.web.prepared import prepared
from workers.refusals import Refusal

MOST_TOKENS = 200
# Noting every use would turn each read into a write.
USE_NOTED_EVERY = timedelta(minutes=5)


def issue_token(user: User, name: str) -> str:
    if user.api_tokens.count() >= MOST_TOKENS:
        raise Refusal("too_many_tokens", f"You have {MOST_TOKENS} tokens. Revoke one first.")
    secret = f"rqa_{secrets.token_urlsafe(32)}"
    token = ApiToken.objects.create(user=user, name=name, secret_digest=digest(secret))
    audit("token_issued", person_id=user.pk, token_id=token.pk)
    return secret


def revoke(token: ApiToken) -> None:
    ids = {"person_id": token.user_id, "token_id": token.pk}
    token.delete()
    audit("token_revoked", **ids)


def user_of_token(secret: str) -> User | None:
    token = _token.first(digest(secret))
    if token is None:
        return None
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at > USE_NOTED_EVERY:
        # Reading must go on while the disk is full.
        with suppress(OperationalError), transaction.atomic():
            ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
    return token.user


@prepared
def _token(secret_digest: str) -> QuerySet[ApiToken]:
    tokens = ApiToken.objects.filter(secret_digest=secret_digest, user__is_active=True)
    return tokens.select_related("user")
