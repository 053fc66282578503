"""What only administrators see."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from roadqa.accounts import identities, removal, second_factor
from roadqa.accounts.ending import cut_off_provider
from roadqa.accounts.forms import InstallationForm, RemovalForm
from roadqa.accounts.mail import public_link
from roadqa.accounts.models import Installation, User
from roadqa.accounts.passwords import reset_link
from roadqa.accounts.sign_in import UserRequest
from roadqa.accounts.users import set_standing
from roadqa.ui.feedback import announced, refusals_on
from roadqa.ui.forms import posted

Page = Callable[..., HttpResponse]

PEOPLE_A_PAGE = 50
CHANGES: dict[str, tuple[Callable[[User], None], str]] = {
    "promote": (partial(set_standing, is_administrator=True), "is now an administrator"),
    "demote": (partial(set_standing, is_administrator=False), "is no longer an administrator"),
    "disable": (partial(set_standing, is_active=False), "can no longer sign in or use tokens"),
    "enable": (partial(set_standing, is_active=True), "can sign in again"),
    "reset-two-step": (second_factor.reset, "is signed out, and can set up a new phone"),
    "unlink": (cut_off_provider, "is signed out, and unlinked from single sign-on"),
}


def administrator_page(view: Page) -> Page:
    @wraps(view)
    def page(request: UserRequest, **kwargs: Any) -> HttpResponse:
        if not request.user.is_administrator:
            raise Http404
        return view(request, **kwargs)

    return page


@administrator_page
def installation_settings(request: UserRequest) -> HttpResponse:
    form = InstallationForm(request.POST or None, instance=Installation.current())
    if form.is_valid():
        Installation.current().change(**form.cleaned_data)
        messages.success(request, "The basemap is saved.")
        return redirect("installation-settings")
    return render(request, "accounts/installation.html", {"form": form})


@administrator_page
def people(request: UserRequest, **shown: Any) -> HttpResponse:
    search = request.GET.get("search", "").replace("\0", "").strip()
    found = User.objects.filter(Q(name__icontains=search) | Q(email__icontains=search))
    is_linked = Exists(identities.links().filter(user=OuterRef("pk")))
    found = found.annotate(has_second_factor=second_factor.HAS_ONE, is_linked=is_linked)
    found = found.order_by("-is_active", "name", "pk").prefetch_related("memberships__organisation")
    page = Paginator(found, PEOPLE_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "accounts/people.html", {"page": page, "search": search, **shown})


@administrator_page
@require_POST
@never_cache
def make_reset_link(request: UserRequest, user_id: int) -> HttpResponse:
    if not settings.PASSWORDS_ENABLED:
        raise Http404
    person = get_object_or_404(User, pk=user_id, is_active=True)
    return people(request, reset_for=person, link=reset_link(person))


@administrator_page
@require_POST
def change_standing(request: UserRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(User, pk=user_id)
    if request.POST.get("change") not in CHANGES:
        raise BadRequest("Unknown change.")
    change, outcome = CHANGES[request.POST["change"]]
    with announced(request, f"{person} {outcome}."):
        change(person)
    request.user.refresh_from_db()
    return redirect("installation-people" if request.user.is_administrator else "/")


@administrator_page
def remove(request: UserRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(User, pk=user_id)
    form = RemovalForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            name = str(person)
            removal.remove_person(person, **form.cleaned_data)
            messages.success(request, f"{name} is removed. Their results are kept.")
            return redirect("account_login" if person == request.user else "installation-people")
    context = {"person": person, "form": form, "obstacles": removal.obstacles(person)}
    return render(request, "accounts/remove_person.html", context)


@administrator_page
def sign_in_settings(request: UserRequest) -> HttpResponse:
    if request.method == "POST":
        is_wanted = request.POST.get("required") == "yes"
        with announced(
            request, f"Two-step sign-in is now {'required' if is_wanted else 'optional'}."
        ):
            second_factor.require(request.user, is_wanted)
        return redirect("installation-sign-in")
    active = User.objects.filter(is_active=True)
    context = {
        "is_required": second_factor.is_required(),
        "has_own": second_factor.has_one(request.user),
        "people_count": active.count(),
        "guarded_count": active.filter(second_factor.HAS_ONE).count(),
        "issuer": identities.provider().get("settings", {}).get("server_url"),
        "trusted_domains": identities.provider().get("trusted_domains"),
        "callback": public_link(reverse("sso-callback")),
    }
    return render(request, "accounts/installation_sign_in.html", context)
