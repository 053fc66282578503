"""What only administrators see."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from roadqa.accounts.forms import InstallationForm
from roadqa.accounts.models import Installation, User
from roadqa.accounts.passwords import reset_link
from roadqa.accounts.sign_in import UserRequest
from roadqa.accounts.users import set_standing
from roadqa.ui.feedback import announced

Page = Callable[..., HttpResponse]

PEOPLE_A_PAGE = 50
STANDINGS = {
    "promote": ({"is_administrator": True}, "is now an administrator"),
    "demote": ({"is_administrator": False}, "is no longer an administrator"),
    "disable": ({"is_active": False}, "can no longer sign in or use tokens"),
    "enable": ({"is_active": True}, "can sign in again"),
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
    found = found.order_by("name", "pk").prefetch_related("memberships__organisation")
    page = Paginator(found, PEOPLE_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "accounts/people.html", {"page": page, "search": search, **shown})


@administrator_page
@require_POST
@never_cache
def make_reset_link(request: UserRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(User, pk=user_id, is_active=True)
    return people(request, reset_for=person, link=reset_link(person))


@administrator_page
@require_POST
def change_standing(request: UserRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(User, pk=user_id)
    if request.POST.get("change") not in STANDINGS:
        raise BadRequest("Unknown change.")
    standing, outcome = STANDINGS[request.POST["change"]]
    with announced(request, f"{person} {outcome}."):
        set_standing(person, **standing)
    request.user.refresh_from_db()
    return redirect("installation-people" if request.user.is_administrator else "/")
