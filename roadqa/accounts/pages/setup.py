from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from roadqa.accounts.forms import SetupForm
from roadqa.accounts.setup import opens_setup, set_up
from roadqa.accounts.sign_in import sign_in
from roadqa.ui.feedback import refusals_on


@login_not_required
@never_cache
def setup(request: HttpRequest, secret: str) -> HttpResponse:
    if not opens_setup(secret):
        return render(request, "accounts/setup_closed.html", status=404)
    form = SetupForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            return sign_in(request, set_up(**form.cleaned_data), then="/")
    return render(request, "accounts/setup.html", {"form": form})
