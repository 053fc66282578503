"""OpenID Connect. django-allauth speaks the protocol, and RoadQA decides who comes in."""

import logging
from dataclasses import asdict
from typing import Any

from allauth.account.adapter import get_adapter
from allauth.account.internal.flows.login import perform_login
from allauth.account.models import Login
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from roadqa.accounts import identities, invitations
from roadqa.accounts.identities import Identity
from roadqa.accounts.mail import public_link
from roadqa.accounts.models import User
from roadqa.accounts.sign_in import remember_newcomer, sign_in
from workers.refusals import Refusal

FAILED = "Single sign-on did not finish. Try again, and tell an administrator if it keeps failing."

logger = logging.getLogger(__name__)


class Protocol(OpenIDConnectOAuth2Adapter):
    def get_callback_url(self, request: HttpRequest, app: Any) -> str:
        return public_link(reverse("sso-callback"))


class Provider(OpenIDConnectProvider):
    oauth2_adapter_class = Protocol


class Adapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        told, state = sociallogin.account.extra_data, sociallogin.state
        try:
            identity = identities.identity_in(told.get("id_token", {}), told.get("userinfo", {}))
            if state.get("process") == "connect":
                response = _link_own(request, identity)
            else:
                response = _let_in(request, identity, state.get("next") or "/")
        except Refusal as refusal:
            response = turned_back(request, refusal.message)
        raise ImmediateHttpResponse(response)

    def on_authentication_error(self, request: HttpRequest, provider: Any, **about: Any) -> None:
        cause = about.get("exception") or request.GET.get("error") or "it was not begun here"
        raise ImmediateHttpResponse(failed(request, cause))


def failed(request: HttpRequest, cause: object) -> HttpResponse:
    logger.warning("Single sign-on failed: %.300r", cause)
    return turned_back(request, FAILED)


def turned_back(request: HttpRequest, message: str) -> HttpResponse:
    messages.error(request, message)
    return redirect("account-sign-in" if request.user.is_authenticated else "account_login")


def _link_own(request: HttpRequest, identity: Identity) -> HttpResponse:
    if not isinstance(request.user, User):
        raise Refusal("signed_out", "Sign in first, then link single sign-on to your account.")
    identities.link(request.user, identity)
    messages.success(request, "Single sign-on now opens your account.")
    return redirect("account-sign-in")


def _let_in(request: HttpRequest, identity: Identity, then: str) -> HttpResponse:
    if request.user.is_authenticated:
        get_adapter().logout(request)
    if user := identities.holder_of(identity):
        return sign_in(request, user, then)
    if user := identities.account_to_link(identity):
        state = {"identity": asdict(identity)}
        return perform_login(request, Login(user, redirect_url=then, state=state))
    if invitation := invitations.open_for(identity.email, by_link=then):
        remember_newcomer(request, identity, invitation)
        return redirect("sso-welcome")
    raise Refusal(
        "not_invited",
        f"{identity.email} has no account or invitation here. "
        "Ask a project's manager to invite that address.",
    )
