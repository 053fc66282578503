"""What the apps above `accounts` end when a person is shut out or removed."""

from django.utils import timezone

from roadqa.accounts import ending, removal
from roadqa.accounts.models import User
from roadqa.interlab.models import JoiningLink
from roadqa.jobs.events import publish
from roadqa.notices.models import Notice
from roadqa.projects.models import Project
from roadqa.uploads.streams.models import Device
from roadqa.workspace.gis.models import Login
from roadqa.workspace.models import ShareLink


def register() -> None:
    ending.token_enders.append(_revoke_devices)
    ending.link_enders.append(_end_links)
    ending.link_enders.append(_end_gis_logins)
    removal.followers.append(_leave_projects)


def _revoke_devices(person: User) -> None:
    Device.objects.filter(made_by=person, revoked_at=None).update(revoked_at=timezone.now())


def _end_links(person: User) -> None:
    ShareLink.objects.filter(created_by=person, revoked_at=None).update(revoked_at=timezone.now())
    JoiningLink.objects.filter(made_by=person).delete()


def _end_gis_logins(person: User) -> None:
    """A role with no login sees no rows. `gis_login remove` drops the role itself."""
    Login.objects.filter(user=person).delete()


def _leave_projects(person: User) -> None:
    Notice.objects.filter(user=person).delete()
    # A socket checks its holder's access whenever there is something to tell.
    for project in Project.objects.visible(person):
        publish(project.pk, "people")
