"""Going to the provider and coming back. Its libraries are slow to load, so they wait for a use."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from roadqa.accounts import guards, identities
from roadqa.accounts.code_forms import PasswordForm
from roadqa.accounts.ending import unlink_provider
from roadqa.accounts.pages.join import join_as_newcomer
from roadqa.accounts.sign_in import UserRequest, newcomer_of, step_page, uses_password
from roadqa.accounts.stages import LinkAccount
from roadqa.ui.feedback import refusals_on
from roadqa.web.rates import address_of


def _provider_id(request: HttpRequest) -> str:
    if not identities.provider():
        raise Http404
    guards.PROVIDER_VISITS.count(address_of(request))
    return identities.provider()["provider_id"]


@login_not_required
@require_POST
@never_cache
def start(request: HttpRequest) -> HttpResponse:
    provider_id = _provider_id(request)
    from roadqa.accounts import provider

    then = request.POST.get("next", "")
    then = then if url_has_allowed_host_and_scheme(then, allowed_hosts=None) else "/"
    process = "connect" if "link" in request.POST else "login"
    app = provider.Protocol(request, provider_id).get_provider().app
    try:
        onward = provider.Provider(request, app).redirect(request, process, then)
    except (OSError, KeyError, ValueError) as fault:
        return provider.failed(request, fault)
    # A redirect would need the provider, and every host that it passes people on to, in the
    # policy's form-action.
    response = render(request, "accounts/to_provider.html", {"address": onward["Location"]})
    response["Refresh"] = f"0; url={onward['Location']}"
    return response


@login_not_required
@require_GET
@never_cache
def callback(request: HttpRequest) -> HttpResponse:
    provider_id = _provider_id(request)
    from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView

    from roadqa.accounts import provider

    try:
        return OAuth2CallbackView.adapter_view(provider.Protocol(request, provider_id))(request)
    except (OSError, KeyError, ValueError) as fault:
        return provider.failed(request, fault)


@login_not_required
@never_cache
def welcome(request: HttpRequest) -> HttpResponse:
    if not (waiting := newcomer_of(request)):
        return redirect("account_login")
    return join_as_newcomer(request, *waiting)


@step_page(LinkAccount)
def link_account(request: HttpRequest, step: LinkAccount) -> HttpResponse:
    if "afresh" in request.POST:
        step.take_over()
        return step.exit()
    form = PasswordForm(request, step.login.user)
    if form.is_valid():
        with refusals_on(form):
            identities.link(step.login.user, step.identity)
            return step.exit()
    return render(request, "accounts/link_account.html", {"form": form, "person": step.login.user})


@require_POST
def unlink(request: UserRequest) -> HttpResponse:
    if uses_password(request.user):
        unlink_provider(request.user)
        messages.success(request, "Single sign-on is unlinked.")
    else:
        messages.error(request, "Single sign-on is your only way in, so it stays linked.")
    return redirect("account-sign-in")
