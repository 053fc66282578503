"""Ending the ways into an account. Apps above this one add their own to these lists."""

from collections.abc import Callable

from allauth.socialaccount.models import SocialAccount
from django.db import transaction
from django.db.models import F, QuerySet

from roadqa.accounts.models import User, invitation_kinds
from roadqa.web.logs import audit

token_enders: list[Callable[[User], None]] = []
link_enders: list[Callable[[User], None]] = []


def end_sessions(people: QuerySet[User]) -> None:
    """Their sockets end too, and any sign-in that they have begun."""
    people.update(session_epoch=F("session_epoch") + 1)


def end_sessions_of(user: User) -> None:
    end_sessions(User.objects.filter(pk=user.pk))
    user.refresh_from_db(fields=["session_epoch"])


def end_tokens(user: User) -> None:
    user.api_tokens.all().delete()
    for end in token_enders:
        end(user)


@transaction.atomic
def unlink_provider(user: User) -> None:
    SocialAccount.objects.filter(user=user).delete()
    user.address_is_proven = False
    user.save(update_fields=["address_is_proven"])


@transaction.atomic
def cut_off_provider(user: User) -> None:
    """For a link that may be the wrong person's."""
    unlink_provider(user)
    end_sessions_of(user)
    audit("single_sign_on_unlinked", person_id=user.pk)


@transaction.atomic
def shut_out(user: User) -> None:
    """Ends every way in, and the links that they made. A second factor opens nothing alone."""
    user.set_unusable_password()
    user.save(update_fields=["password"])
    end_sessions_of(user)
    end_tokens(user)
    unlink_provider(user)
    for kind in invitation_kinds():
        kind.objects.filter(invited_by=user).close()
    for end in link_enders:
        end(user)
