"""The first administrator."""

from django.db import transaction
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from roadqa.accounts.models import Installation, User
from roadqa.accounts.organisations import create_organisation
from roadqa.accounts.users import create_account
from workers.refusals import Refusal


def _secret() -> str:
    """Derived from the secret key, so every process and every restart prints the same link."""
    return salted_hmac("roadqa.setup", "first administrator", algorithm="sha256").hexdigest()[:40]


def needs_setup() -> bool:
    return not User.objects.filter(is_administrator=True).exists()


def setup_path() -> str | None:
    return reverse("setup", args=[_secret()]) if needs_setup() else None


def opens_setup(secret: str) -> bool:
    return constant_time_compare(secret, _secret()) and needs_setup()


@transaction.atomic
def set_up(
    *,
    name: str,
    email: str,
    organisation: str,
    kind: str,
    password: str | None = None,
    basemap: bool = False,
) -> User:
    installation = Installation.lock()
    if not needs_setup():
        raise Refusal("already_set_up", "RoadQA already has an administrator. Sign in instead.")
    user = create_account(email, password, name=name, is_administrator=True)
    create_organisation(organisation, kind, owner=user)
    if basemap:
        installation.change(basemap=Installation.Basemap.OPENSTREETMAP)
    return user
