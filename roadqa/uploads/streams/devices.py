"""Device tokens. Only a digest is stored, so a token is shown once."""

import secrets
from typing import Any

from django.db.models import Max, QuerySet
from django.utils import timezone

from roadqa.accounts.models import digest
from roadqa.projects.access import Access
from roadqa.projects.models import Project, Role
from roadqa.uploads.streams.models import Device
from roadqa.uploads.streams.protocol import DEVICE_PREFIX
from workers.refusals import Refusal

MOST_DEVICES = 200


def devices_in(project: Project) -> QuerySet[Device]:
    standing = project.devices.filter(revoked_at=None).select_related("rig", "made_by")
    return standing.annotate(heard_at=Max("streams__heard_at")).order_by("name", "pk")


def add_device(access: Access, name: str, rig: Any = None) -> tuple[Device, str]:
    access.require(Role.TECHNICIAN)
    if devices_in(access.project).count() >= MOST_DEVICES:
        raise Refusal("too_many_tokens", f"There are {MOST_DEVICES} devices. Revoke one first.")
    secret = DEVICE_PREFIX + secrets.token_urlsafe(32)
    device = access.project.devices.create(
        name=name, rig=rig, made_by=access.user, secret_digest=digest(secret)
    )
    return device, secret


def revoke_device(access: Access, device: Device) -> None:
    """What it has sent is kept: its open streams close as any abandoned one does."""
    access.require(Role.TECHNICIAN)
    Device.objects.filter(pk=device.pk).update(revoked_at=timezone.now())


def device_of_token(secret: str) -> Device | None:
    standing = Device.objects.filter(revoked_at=None, made_by__is_active=True)
    return standing.filter(secret_digest=digest(secret)).select_related("made_by").first()
