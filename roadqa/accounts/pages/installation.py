from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from roadqa.accounts.forms import InstallationForm
from roadqa.accounts.models import Installation
from roadqa.accounts.sign_in import UserRequest


def installation_settings(request: UserRequest) -> HttpResponse:
    if not request.user.is_administrator:
        raise Http404
    form = InstallationForm(request.POST or None, instance=Installation.current())
    if form.is_valid():
        form.save()
        messages.success(request, "The basemap is saved.")
        return redirect("installation-settings")
    return render(request, "accounts/installation.html", {"form": form})
