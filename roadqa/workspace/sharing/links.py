"""Making and revoking share links. Only a hash of the secret is kept."""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from roadqa.accounts.mail import public_link
from roadqa.accounts.models import digest
from roadqa.projects.access import Access
from roadqa.projects.models import Layer, Project, Role
from roadqa.results.history.acts import record_act
from roadqa.results.queries.layers import layers_of
from roadqa.results.queries.selection import Selection
from roadqa.results.registry import quantities_of
from roadqa.wording import counted
from roadqa.workspace.models import ShareLink
from workers.refusals import Refusal

MOST_DAYS = 365
USUAL_DAYS = 30


def shareable_layers(project: Project) -> list[str]:
    names = Layer.objects.filter(site__project=project).order_by("-order").values_list("name")
    return list(dict.fromkeys(name for (name,) in names))


def shareable_quantities(project: Project) -> dict[str, str]:
    """Numbers that have been measured along the road, by key."""
    stored = {key for key, it in quantities_of(project).items() if not it.is_class}
    return {
        each["key"]: each["label"]
        for each in layers_of(Selection(project))["quantities"]
        if each["key"] in stored and each["sites"] and each["bases"] != ["indicative"]
    }


def make_link(
    access: Access, name: str, layers: Sequence[str], quantities: Sequence[str], days: int
) -> tuple[ShareLink, str]:
    """With its address, which cannot be had again."""
    access.require(Role.MANAGER)
    project, secret = access.project, secrets.token_urlsafe(32)
    shown = _named(project, layers, quantities)
    with transaction.atomic():
        link = project.share_links.create(
            name=name,
            secret_digest=digest(secret),
            layers=list(dict.fromkeys(layers)),
            quantities=list(dict.fromkeys(quantities)),
            created_by=access.user,
            expires_at=timezone.now() + timedelta(days=days),
        )
        words = f"Shared for {counted(days, 'day')}: {', '.join(shown)}."
        record_act(project, access.user, "share link made", words, about=name)
    return link, public_link(reverse("shared", args=[secret]))


@transaction.atomic
def revoke_link(access: Access, link: ShareLink) -> None:
    access.require(Role.MANAGER)
    if ShareLink.objects.filter(pk=link.pk, revoked_at=None).update(revoked_at=timezone.now()):
        record_act(access.project, access.user, "share link revoked", "Revoked.", about=link.name)


def _named(project: Project, layers: Sequence[str], quantities: Sequence[str]) -> list[str]:
    if not layers and not quantities:
        raise Refusal("nothing_chosen", "Choose at least one layer or quantity to show.")
    labels = shareable_quantities(project)
    for chosen, known in ((layers, shareable_layers(project)), (quantities, list(labels))):
        if unknown := [name for name in chosen if name not in known]:
            offer = f"Choose from {', '.join(known)}." if known else "It has none yet."
            raise Refusal("not_shareable", f"This project has no “{unknown[0]}” to show. {offer}")
    return [*layers, *(labels[key] for key in quantities)]
