"""Making a phone trust this server. It comes before signing in, so it is open to all."""

import segno
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from roadqa.web.certificates import authority_der, fingerprint


@login_not_required
def steps(request: HttpRequest) -> HttpResponse:
    address = f"{settings.PUBLIC_URL}{reverse('phone-setup')}"
    context = {
        "address": address,
        "is_secure": address.startswith("https://"),
        "code": segno.make(address).svg_data_uri(scale=6, light="#fff"),
        "fingerprint": settings.LOCAL_AUTHORITY and fingerprint(settings.LOCAL_AUTHORITY),
    }
    return render(request, "field/phone_setup.html", context)


@login_not_required
def certificate(request: HttpRequest) -> HttpResponse:
    if not settings.LOCAL_AUTHORITY:
        return redirect("phone-setup")
    # With this type an iPhone offers to install it. Android refuses to, and needs a plain download.
    is_android = "Android" in request.headers.get("User-Agent", "")
    kind = "application/octet-stream" if is_android else "application/x-x509-ca-cert"
    return HttpResponse(authority_der(settings.LOCAL_AUTHORITY), kind)
