"""Who a single sign-on provider says that someone is, and which account that opens.

An account's own address proves nothing, since whoever made its invitation could have opened it.
"""

from dataclasses import dataclass
from typing import Any

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from roadqa.accounts import second_factor
from roadqa.accounts.ending import shut_out
from roadqa.accounts.models import Installation, User
from roadqa.accounts.users import account_of
from workers.refusals import Refusal


@dataclass(frozen=True)
class Identity:
    subject: str
    email: str
    is_verified: bool
    name: str

    def proves(self, email: str) -> bool:
        return self.is_verified and self.email == email


def identity_in(id_token: dict[str, Any], userinfo: dict[str, Any]) -> Identity:
    if not id_token.get("sub") or userinfo.get("sub", id_token["sub"]) != id_token["sub"]:
        raise Refusal("no_subject", "The provider did not say clearly who you are.")
    claims = id_token | userinfo
    email = str(claims.get("email") or "").strip()
    about_it = [part for part in (id_token, userinfo) if part.get("email") == claims.get("email")]
    said = {str(part["email_verified"]).lower() for part in about_it if "email_verified" in part}
    is_trusted = email.lower().rpartition("@")[2] in provider()["trusted_domains"]
    # Some other letters become plain ones in lower case, and would match another's address.
    is_verified = email.isascii() and "@" in email and (said == {"true"} if said else is_trusted)
    name = str(claims.get("name") or "")[:150]
    return Identity(str(id_token["sub"]), email.lower(), is_verified, name)


def provider() -> dict[str, Any]:
    return settings.SSO_PROVIDER or {}


def links() -> QuerySet[SocialAccount]:
    return SocialAccount.objects.filter(provider=provider().get("provider_id", ""))


def holder_of(identity: Identity) -> User | None:
    """By subject alone, so a new address at the provider moves nobody to another account."""
    found = links().filter(uid=identity.subject).select_related("user").first()
    return found.user if found else None


def account_to_link(identity: Identity) -> User | None:
    """The account with this address, if the provider may be believed about it."""
    if not identity.is_verified:
        raise Refusal(
            "unverified",
            f"The provider has not verified {identity.email or 'an address for you'}. If you have "
            "a password, sign in with it and link the two under Your account. Otherwise ask an "
            "administrator.",
        )
    user = account_of(identity.email)
    if user and user.address_is_proven and links().filter(user=user).exists():
        raise Refusal(
            "linked_to_another",
            f"The account {user.email} is linked to someone else at the provider. "
            "If it is yours, ask an administrator to unlink it.",
        )
    return user


@transaction.atomic
def link(user: User, identity: Identity) -> None:
    """For someone who has shown that the account is theirs. It replaces any earlier link."""
    Installation.lock()
    if holder_of(identity) not in (None, user):
        raise Refusal("linked_elsewhere", "That identity already opens another RoadQA account.")
    SocialAccount.objects.filter(user=user).delete()
    links().create(user=user, provider=provider()["provider_id"], uid=identity.subject)
    user.address_is_proven = identity.proves(user.email)
    user.save(update_fields=["address_is_proven"])


@transaction.atomic
def take_over(user: User, identity: Identity, *, gave_a_code: bool) -> None:
    """The address's holder gets its account, and whoever opened it keeps no way in."""
    shut_out(user)
    if not gave_a_code:
        second_factor.reset(user)
    link(user, identity)
